"""The sample shop: its pages, and its answers to the questions that it suggests."""

import re

import httpx
import pytest
from playwright.sync_api import expect

from bot.demo import DOCUMENTS, storefront
from bot.demo.make_manual import make_manual
from knowledge_base.documents.formats import READERS
from tests.support.product import serving

FACTS = {
    "How long does delivery take?": ("3 to 5 working days", "delivery.md"),
    "How do I remove the battery?": ("turn it clockwise", "owners-manual.pdf"),
    "Can I ride in the rain?": ("You can ride both bikes in the rain", "owners-manual.pdf"),
    "How long is the battery warranty?": ("3 years", "warranty.md"),
}


@pytest.fixture(scope="module")
def demo(models, tmp_path_factory):
    with serving(models, data=tmp_path_factory.mktemp("demo")) as shop:
        shop.app.include_router(storefront.router)
        for path in DOCUMENTS.iterdir():
            assert shop.upload(path.name, path.read_bytes())["status"] == "ready"
        yield shop


@pytest.mark.parametrize("question", storefront.SUGGESTIONS)
def test_a_suggested_question_gets_the_right_fact(demo, question):
    fact, document = FACTS[question]
    reply = demo.customer().say(question)
    assert reply["kind"] == "answer"
    assert fact in reply["text"]
    assert reply["sources"][0]["document"] == document


def test_the_storefronts_questions_work_in_a_row_with_no_outside_request(demo, new_page):
    page, requested = new_page(viewport={"width": 1440, "height": 900}), []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(demo.url)
    for at, question in enumerate(storefront.SUGGESTIONS):
        page.get_by_role("main").get_by_role("button", name=question).click()
        expect(page.get_by_role("log").locator(".bot").nth(at)).to_contain_text(FACTS[question][0])
    assert all(url.startswith(f"{demo.url}/") for url in requested)


def test_the_storefront_links_to_every_document_and_the_console(demo):
    links = set(re.findall(r'href="(/[^"#]+)"', httpx.get(demo.url).text))
    assert links == {"/console", *(f"/documents/{path.name}" for path in DOCUMENTS.iterdir())}
    for link in links - {"/console"}:
        assert httpx.get(demo.url + link).status_code == 200
    assert httpx.get(f"{demo.url}/documents/manual.md").status_code == 404


def test_the_committed_manual_matches_its_source(tmp_path):
    make_manual(tmp_path / "manual.pdf")
    fresh, committed = (tmp_path / "manual.pdf").read_bytes(), (DOCUMENTS / "owners-manual.pdf").read_bytes()
    assert READERS[".pdf"](fresh) == READERS[".pdf"](committed)
