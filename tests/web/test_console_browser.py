"""The console in Chromium."""

import pytest
from playwright.sync_api import expect

from bot.web.access import SIGN_IN_COOKIE
from bot.web.console import pages
from knowledge_base.library import LARGEST_FILE
from tests.support.website import serving_website

RETURNS = "# Returns\n\nYou can return an unused item within 30 days of delivery.\n"
MARKUP = "<img src=x onerror=alert(1)> **bold**"


@pytest.fixture
def shop(start_shop, request):
    return start_shop(**getattr(request, "param", {}))


@pytest.fixture
def page(shop, new_page):
    """A signed-in admin. A script error or a breach of the content policy fails the test."""
    accounts = shop.services.accounts
    token = accounts.create_admin(accounts.new_setup_token(), "ada@example.com", "a long password")
    page, errors = new_page(), []
    page.set_default_timeout(60_000)
    page.context.add_cookies([{"name": SIGN_IN_COOKIE, "value": token, "url": shop.url}])
    page.on("pageerror", lambda error: errors.append(error.message))
    page.on("console", lambda line: errors.append(line.text) if "Security Policy" in line.text else None)
    yield page
    assert errors == []


def drop(page, paths):
    """Through the browser's own input, as from a file manager."""
    place = page.get_by_text("Drop files here").bounding_box()
    dragged = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
    browser = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        browser.send("Input.dispatchDragEvent", {"type": step, "x": place["x"], "y": place["y"], "data": dragged})


def row(page, name):
    return page.get_by_role("row").filter(has_text=name)


def test_a_dropped_batch_goes_on_past_bad_files(shop, page, tmp_path):
    page.goto(f"{shop.url}/console/documents")
    expect(page.get_by_text("No documents yet")).to_be_visible()
    expect(page.get_by_text(f'<script src="{shop.url}/widget.js" async></script>')).to_be_visible()

    files = {f"{MARKUP}.exe": "MZ", "empty.txt": "", "broken.pdf": "not a PDF", f"{MARKUP}.md": RETURNS}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "manuals").mkdir()
    with (tmp_path / "huge.pdf").open("wb") as huge:
        huge.truncate(LARGEST_FILE + 1)
    drop(page, [tmp_path / name for name in ("manuals", "huge.pdf", *files)])

    expect(page.get_by_role("status")).to_have_text("Uploaded 2 of 6 files.")
    expect(page.get_by_role("alert")).to_contain_text("manuals: It cannot be read. If it is a folder")
    expect(page.get_by_role("alert")).to_contain_text("huge.pdf: The file is larger than 100 MB")
    expect(page.get_by_role("alert")).to_contain_text(f"{MARKUP}.exe: .exe files are not supported")
    expect(page.get_by_role("alert")).to_contain_text("empty.txt: The file is empty")
    expect(row(page, f"{MARKUP}.md")).to_contain_text("Ready")
    expect(row(page, "broken.pdf")).to_contain_text("Failed")
    (error,) = (each["error"] for each in shop.admin.get("/documents").json() if each["error"])
    expect(row(page, "broken.pdf")).to_contain_text(error)


def test_a_failed_replacement_says_that_the_earlier_version_answers(shop, page):
    shop.upload("returns.md", RETURNS.encode())
    page.goto(f"{shop.url}/console/documents")
    expect(row(page, "returns.md")).not_to_contain_text("earlier version")

    with page.expect_file_chooser() as chooser:
        page.get_by_text("Choose files").click()
    chooser.value.set_files({"name": "returns.md", "mimeType": "text/markdown", "buffer": b" \n"})

    expect(row(page, "returns.md")).to_contain_text("Failed")
    expect(row(page, "returns.md")).to_contain_text("An earlier version is still answering.")


def test_paging_and_deleting_after_a_confirmation(shop, page, monkeypatch):
    monkeypatch.setattr(pages, "PAGE_SIZE", 2)
    for name in ("old.md", "middle.md", "new.md"):
        shop.post_file(name, RETURNS.encode())
    page.goto(f"{shop.url}/console/documents")
    expect(page.get_by_role("rowheader")).to_have_text(["new.md", "middle.md"])
    page.get_by_role("link", name="Next").click()
    page.wait_for_url("**?page=2")
    expect(page.get_by_role("rowheader")).to_have_text(["old.md"])

    page.once("dialog", lambda dialog: dialog.dismiss())
    page.get_by_role("button", name="Delete old.md").click()
    assert len(shop.admin.get("/documents").json()) == 3

    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete old.md").click()
    expect(page.get_by_text("Nothing on this page")).to_be_visible()
    assert [each["name"] for each in shop.admin.get("/documents").json()] == ["new.md", "middle.md"]


def test_a_documents_settings_passages_and_versions(shop, page):
    shop.upload("returns.md", RETURNS.encode())
    shop.post_file("other.md", b"Something else.")
    page.goto(f"{shop.url}/console/documents")
    page.get_by_text("Audience and product").click()
    page.get_by_label("Who gets answers").select_option("draft")
    newer = RETURNS.replace("30", "14").encode()
    page.locator("#files").set_input_files({"name": "returns.md", "mimeType": "text/markdown", "buffer": newer})
    expect(row(page, "returns.md")).to_contain_text("Draft")

    page.get_by_label("Search by name").fill("RETURN")
    page.get_by_label("Search by name").press("Enter")
    expect(page.get_by_role("rowheader")).to_have_count(1)
    page.get_by_role("link", name="returns.md").click()
    expect(page.get_by_text("within 14 days")).to_be_visible()
    page.get_by_role("button", name="Restore: version 1").click()
    expect(page.get_by_text("within 30 days")).to_be_visible()

    page.get_by_label("Who gets answers").select_option("public")
    page.get_by_label("Product").fill(MARKUP)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text(f"is named “{MARKUP}”")).to_be_visible()
    assert shop.admin.get("/documents?q=returns").json()[0]["audience"] == "public"
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_role("rowheader")).to_have_text(["other.md"])


@pytest.mark.parametrize("shop", [{"allow_private_addresses": True}], indirect=True)
def test_a_site_from_its_address_to_a_cited_answer(shop, page):
    with serving_website() as web:
        web.pages["/"] = '<a href="returns">Returns</a> <a href="broken">Broken</a> <a href="blog">Blog</a>'
        web.pages["/returns"] = '<h1>Help</h1><h2 id="window">Returns</h2><p>You can return an item within 30 days.</p>'
        web.pages["/broken"] = (500, {}, "")
        page.goto(f"{shop.url}/console/sites")
        page.get_by_label("Address").fill("ftp://help.test")
        page.get_by_role("button", name="Add site").click()
        expect(page.get_by_role("alert")).to_contain_text("starts with https://")

        page.get_by_label("Address").fill(web.url)
        page.get_by_text("Audience, schedule and patterns").click()
        page.get_by_label("Leave out").fill("/blog\n\n/news")
        page.get_by_role("button", name="Add site").click()
        expect(row(page, web.url)).to_contain_text("Ready")
        assert "/blog" not in web.requests
    page.get_by_role("link", name=web.url).click()
    expect(page.get_by_label("Leave out")).to_have_value("/blog\n/news")
    expect(row(page, "/broken")).to_contain_text("status 500")
    expect(row(page, "/returns")).to_contain_text("Ready")
    question = "How many days do I have to return an item?"
    assert shop.customer().say(question)["sources"][0]["url"] == f"{web.url}/returns#window"
    assert "returns.html" not in page.request.get(f"{shop.url}/console/documents").text()
    assert "returns.html" in page.request.get(f"{shop.url}/console/documents?q=returns").text()

    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("No sites yet")).to_be_visible()
    assert shop.ask(question)["sources"] == []
