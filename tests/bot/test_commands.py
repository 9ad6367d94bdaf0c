"""The installed command, in processes of its own."""

import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from tests.support.backends import free_port
from tests.support.product import ADMIN_TOKEN, Shop
from tests.support.samples import POLICIES, long_text, warranty
from tests.support.waiting import wait_for

COMMAND = Path(sys.executable).with_name("deskhand")


@pytest.fixture
def environment(models, tmp_path):
    return {**os.environ, "DESKHAND_DATA": str(tmp_path / "data"), "DESKHAND_ADMIN_TOKEN": ADMIN_TOKEN}


def run(environment, *arguments, typed=""):
    return subprocess.run(
        [COMMAND, *arguments], env=environment, input=typed, capture_output=True, text=True, check=False
    )


@contextmanager
def started(environment, command):
    """Yields the process, and the link that it printed."""
    with subprocess.Popen(
        [COMMAND, command, "--port", "0"], env=environment, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process, next(line.strip() for line in process.stdout if "/console/setup" in line)
        finally:
            process.terminate()


def test_add_reports_each_file_and_a_running_server_sees_them(environment, shop, tmp_path):
    (folder := tmp_path / "docs" / "bikes").mkdir(parents=True)
    for name, content in {"warranty.txt": warranty(37), "empty.md": b"", "photo.png": b"x"}.items():
        (folder / name).write_bytes(content)
    result = run(environment, "add", folder.parent, tmp_path / "absent.pdf")
    assert result.returncode == 1
    for line in (
        "ready    bikes/warranty.txt",
        "bikes/empty.md: The file is empty",
        "skipped  bikes/photo.png",
        "no such file",
    ):
        assert line in result.stdout
    assert shop.ask("How long does the warranty last?")["sources"][0]["document"] == "bikes/warranty.txt"


def test_chat_and_evaluate_use_what_was_added(environment, tmp_path):
    (tmp_path / "help.md").write_bytes(POLICIES)
    assert run(environment, "add", tmp_path / "help.md").returncode == 0
    chat = run(environment, "chat", typed="How long does the warranty last?\nhuman please\n")
    assert re.search(r"37 months.*Source: Warranty, help.md.*passed this conversation", chat.stdout, re.DOTALL)

    cases = [
        {"question": "How long does the warranty last?", "answers": [months]} for months in ("37 months", "9 years")
    ]
    (path := tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, cases)))
    result = run(environment, "evaluate", path, "--min-net", "50")
    assert result.returncode == 1
    assert "right 50.0, wrong 50.0, net 0.0" in result.stdout
    assert run(environment, "evaluate", path).returncode == 0
    path.write_text('{"question": "Why?"}')
    assert "line 1: answers Field required" in run(environment, "evaluate", path).stderr


def test_the_server_binds_to_loopback_and_finishes_an_upload_after_kill_9(environment):
    with started(environment, "serve") as (process, link):
        assert link.startswith("http://127.0.0.1:")
        assert httpx.get(link).status_code == 200
        shop = Shop(link.split("/console")[0])
        document = shop.post_file("guide.txt", long_text(40)).json()["id"]
        wait_for(lambda: shop.admin.get(f"/documents/{document}").json()["status"] == "processing")
        process.kill()
    with started(environment, "serve") as (process, link):
        assert Shop(link.split("/console")[0]).finished(document)["status"] == "ready"
    assert process.returncode == 0


def test_the_demo_keeps_out_of_a_real_shops_data(environment, tmp_path):
    environment["DESKHAND_DATABASE_URL"] = f"sqlite:///{tmp_path}/real.db"
    with started(environment, "demo") as (_, link):
        shop = Shop(link.split("/console")[0])
        assert "widget.js" in httpx.get(shop.url).text
        assert shop.ask("How long does delivery take?")["kind"] == "answer"
    assert not (tmp_path / "real.db").exists()
    assert [path.name for path in (tmp_path / "data").iterdir()] == ["demo"]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PUBLIC_URL", "example.com"),
        ("ADMIN_TOKEN", "short"),
        ("DATABASE_URL", "mysql://x/y"),
        ("REDIS_URL", "nonsense"),
    ],
)
def test_a_bad_setting_is_named(environment, name, value):
    result = run({**environment, f"DESKHAND_{name}": value}, "serve", "--port", "0")
    assert (result.returncode, f"DESKHAND_{name}" in result.stderr, "Traceback" in result.stderr) == (1, True, False)


def test_a_failed_download_says_what_to_do_and_leaves_nothing(environment, tmp_path):
    nowhere = {
        "HF_ENDPOINT": f"http://127.0.0.1:{free_port()}",
        "HF_HOME": str(tmp_path / "hub"),
        "DESKHAND_CHECKPOINTS": "",
    }
    result = run({**environment, **nowhere, "DESKHAND_MODELS": str(tmp_path / "models")}, "serve", "--port", "0")
    assert (result.returncode, "Traceback" in result.stderr) == (1, False)
    assert "run the same command again" in result.stderr
    assert [path for path in (tmp_path / "models").iterdir() if path.suffix != ".lock"] == []
