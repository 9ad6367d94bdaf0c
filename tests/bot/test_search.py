"""Which documents answer whom, in the chat and in the search box."""

import httpx
import pytest

from tests.support.product import serving
from tests.support.samples import POLICIES

DESCALING = "## Descaling\n\nTo descale the kettle, boil {} in it and rinse it well.\n"
FILES = {
    "help.md": (POLICIES, {"url": "https://example.com/help"}),
    "staff.txt": (b"The staff discount code is BRAVO77.", {"audience": "staff"}),
    "one.md": (DESCALING.format("vinegar").encode(), {"product": "Breeze"}),
    "two.md": (DESCALING.format("citric acid").encode(), {"product": "Breeze Pro"}),
}


@pytest.fixture(scope="module")
def shop(models, tmp_path_factory):
    with serving(models, data=tmp_path_factory.mktemp("search")) as shop:
        for name, (content, labels) in FILES.items():
            posted = shop.admin.post("/documents", files={"file": (name, content)}, data=labels)
            shop.finished(posted.raise_for_status().json()["id"])
        yield shop


def search(shop, text):
    return httpx.get(f"{shop.url}/api/v1/search", params={"q": text}, timeout=60)


def test_anyone_can_search_and_the_answer_is_marked(shop):
    first, *rest = search(shop, "how long does the warranty last").json()["articles"]
    assert (first["title"], first["url"].partition("#")[0]) == ("Warranty", "https://example.com/help")
    assert "37 months" in first["quote"][first["answer"]["start"] : first["answer"]["end"]]
    assert not any(each["answer"] for each in rest)


def test_nothing_is_marked_for_a_question_without_an_answer(shop):
    assert not any(each["answer"] for each in search(shop, "what is for breakfast").json()["articles"])


def test_one_word_is_enough(shop):
    assert any("Sprint" in each["quote"] for each in search(shop, "Sprint").json()["articles"])


def test_a_notice_goes_in_front_of_the_articles_or_replaces_them(shop):
    for mode, least, most in (("before", 2, 9), ("instead", 1, 1)):
        notice = shop.admin.post("/notices", json={"text": "Racks are recalled.", "topics": ["rack"], "mode": mode})
        articles = search(shop, "rack").json()["articles"]
        shop.admin.delete(f"/notices/{notice.json()['id']}").raise_for_status()
        assert articles[0]["quote"] == "Racks are recalled."
        assert least <= len(articles) <= most


@pytest.mark.parametrize("text", ["", " ", "x" * 9000])
def test_a_bad_query_is_refused(shop, text):
    assert search(shop, text).status_code == 422


def test_a_staff_only_document_answers_only_staff(shop):
    question = "What is the staff discount code?"
    for shown in (search(shop, question).text, shop.customer().post(question).text, str(shop.ask(question))):
        assert "BRAVO77" not in shown
    assert "BRAVO77" in shop.admin.post("/ask", json={"question": question, "as_staff": True}).json()["text"]


def test_the_product_under_discussion_picks_its_own_manual(shop):
    assert "vinegar" in shop.ask("How do I descale the Breeze kettle?")["text"]
    assert "citric" in shop.ask("How do I descale the kettle?", "I have a Breeze Pro", "All right.")["text"]
    unnamed = shop.ask("How do I descale the kettle?")
    assert unnamed["kind"] == "clarify"
    assert {button["label"] for button in unnamed["buttons"]} == {"Breeze", "Breeze Pro", "Talk to a person"}
