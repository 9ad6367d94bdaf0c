"""Documents through the API."""

import io
import json
import multiprocessing

import pytest
from reportlab.pdfgen.canvas import Canvas

from tests.support.product import serving
from tests.support.samples import POLICIES, long_text, warranty
from tests.support.waiting import wait_for

QUESTION = "How long does the warranty last?"


def encrypted_pdf():
    canvas = Canvas(file := io.BytesIO(), encrypt="secret")
    canvas.drawString(72, 700, "Hidden.")
    canvas.save()
    return file.getvalue()


def test_old_text_is_never_said_again_on_any_replica_or_after_a_restart(start_shop, backend):
    shop, replica = start_shop(**backend), start_shop(**backend)
    document = shop.upload("warranty.txt", warranty(37))
    assert "37 months" in replica.ask(QUESTION)["text"]

    assert shop.upload("warranty.txt", warranty(12))["id"] == document["id"]
    assert [each.ask(QUESTION)["text"] for each in (shop, replica)] == ["The warranty lasts 12 months."] * 2

    assert shop.admin.delete(f"/documents/{document['id']}").status_code == 204
    for each in (shop, replica, start_shop(**backend)):
        assert "months" not in json.dumps(each.ask(QUESTION))
    assert shop.admin.get(f"/documents/{document['id']}").status_code == 404


def test_a_failed_replacement_leaves_the_earlier_version_answering(any_shop):
    good = any_shop.upload("warranty.txt", warranty(37))
    bad = any_shop.upload("warranty.txt", bytes(range(256)))
    assert (bad["status"], bad["live_version"]) == ("failed", good["version"])
    assert "37 months" in any_shop.ask(QUESTION)["text"]


def test_an_earlier_version_can_be_restored(shop):
    first = shop.upload("warranty.txt", warranty(37))
    shop.upload("warranty.txt", warranty(12))
    oldest = shop.admin.get(f"/documents/{first['id']}/versions").json()[-1]["id"]
    assert shop.admin.post(f"/documents/{first['id']}/versions/{oldest}/restore").status_code == 202
    shop.finished(first["id"])
    assert "37 months" in shop.ask(QUESTION)["text"]


def test_settings_are_kept_by_a_replacement_and_decide_who_is_answered(any_shop):
    shop, labels = any_shop, {"audience": "staff", "product": "Trail 5", "url": "https://shop.test/warranty"}
    shop.admin.post("/documents", files={"file": ("warranty.txt", warranty(37))}, data=labels).raise_for_status()
    document = shop.upload("warranty.txt", warranty(12))
    assert labels.items() <= document.items()
    assert "months" not in json.dumps(shop.customer().say(QUESTION))

    path = f"/documents/{document['id']}"
    changed = shop.admin.patch(path, json={"audience": "public", "product": None}).json()
    assert (changed["product"], changed["url"]) == (None, labels["url"])
    assert shop.customer().say(QUESTION)["sources"][0]["url"] == labels["url"]
    assert "12 months" in shop.admin.get(f"{path}/sections").json()[0]["passages"][0]["text"]

    for bad in ({"audience": None}, {"audience": "all"}, {"url": "javascript:go()"}, {"product": "a\0"}, {"x": 1}):
        assert shop.admin.patch(path, json=bad).status_code == 422
    for bad in ({"audience": "Staf"}, {"url": "https://ann:secret@shop.test"}):
        assert shop.admin.post("/documents", files={"file": ("a.txt", b"Text")}, data=bad).status_code == 422
    assert len(shop.admin.get("/documents").json()) == 1


def test_bad_files_name_their_cause_and_the_batch_goes_on(shop):
    batch = {"a.pdf": b"%PDF-1.7 torn", "b.pdf": encrypted_pdf(), "c.md": b" \n\n", "d.md": POLICIES}
    ids = [shop.post_file(name, content).json()["id"] for name, content in batch.items()]
    corrupt, encrypted, blank, good = map(shop.finished, ids)
    assert "damaged" in corrupt["error"]
    assert "password" in encrypted["error"]
    assert "no text" in blank["error"]
    assert (good["status"], good["error"]) == ("ready", None)


@pytest.mark.parametrize(
    ("name", "content", "status", "cause"),
    [("a.md", b"", 422, "empty"), ("a.exe", b"MZ", 415, ".exe files"), ("n" * 600 + ".md", b"x", 415, "Rename")],
    ids=["empty", "unsupported", "long name"],
)
def test_what_can_be_refused_at_once_is(shop, name, content, status, cause):
    response = shop.post_file(name, content)
    assert (response.status_code, cause in response.json()["detail"]) == (status, True)
    assert shop.admin.get("/documents").json() == []


def test_a_request_past_the_size_limit_is_refused(shop):
    response = shop.admin.post("/ask", json={"question": "x" * 2_000_000})
    assert (response.status_code, "1 MB" in response.json()["detail"]) == (413, True)


def test_ingestion_carries_on_after_a_restart(models, tmp_path):
    with serving(models, data=tmp_path) as shop:
        document = shop.post_file("guide.txt", long_text(40)).json()
        wait_for(lambda: shop.services.library.get(document["id"]).status == "processing")
    assert shop.services.library.get(document["id"]).status == "queued"
    with serving(models, data=tmp_path) as shop:
        assert shop.finished(document["id"])["status"] == "ready"


def test_ingestion_carries_on_when_its_subprocess_is_killed(shop):
    document = shop.post_file("guide.txt", long_text(40)).json()
    wait_for(multiprocessing.active_children)[0].kill()
    assert shop.finished(document["id"])["status"] == "ready"
