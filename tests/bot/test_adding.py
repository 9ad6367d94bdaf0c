"""deskhand add, with no server running."""

import pytest
from typer.testing import CliRunner

from bot.cli import app
from bot.database import open_database
from bot.settings import Settings
from knowledge_base.library import Library
from tests.support.samples import warranty
from tests.support.website import serving_website


@pytest.fixture
def add(models, tmp_path, monkeypatch):
    monkeypatch.setenv("DESKHAND_DATA", str(tmp_path / "data"))
    return lambda *arguments: CliRunner().invoke(app, ["add", *map(str, arguments)], catch_exceptions=False)


def test_a_folder_goes_on_where_it_stopped(add, tmp_path):
    (folder := tmp_path / "docs").mkdir()
    for months in (12, 24):
        (folder / f"{months}.txt").write_bytes(warranty(months))
    library = Library(open_database(Settings()))
    interrupted = library.add("12.txt", warranty(12))
    assert "2 of 2 added." in add(folder).output
    again = add(folder, "--audience", "staff", "--product", " Trail  5")
    assert (again.exit_code, "0 of 2 added, and 2 there already." in again.output) == (0, True)
    assert [(each.version, each.status, each.audience, each.product) for each in library.page(9)] == [
        (version, "ready", "staff", "Trail 5") for version in (interrupted.version + 1, interrupted.version)
    ]
    assert add(folder, "--url", "https://shop.test/").exit_code == add(folder, "--exclude", "old").exit_code == 2


def test_a_site_is_crawled_once_private_addresses_are_allowed(add, monkeypatch):
    with serving_website() as web:
        web.pages["/"] = '<a href="warranty">Warranty</a> <a href="broken">Broken</a> Welcome to the help centre.'
        web.pages |= {"/warranty": warranty(37), "/broken": (500, {}, "")}
        refused = add(web.url)
        assert (refused.exit_code, "DESKHAND_ALLOW_PRIVATE_ADDRESSES" in refused.output, web.requests) == (1, True, [])
        monkeypatch.setenv("DESKHAND_ALLOW_PRIVATE_ADDRESSES", "true")
        added = add(web.url)
    assert (added.exit_code, f"failed   {web.url}/broken: The server has a problem" in added.output) == (0, True)
    assert [(each.url, each.status) for each in Library(open_database(Settings())).page(9)] == [
        (f"{web.url}/warranty", "ready"),
        (f"{web.url}/", "ready"),
    ]
