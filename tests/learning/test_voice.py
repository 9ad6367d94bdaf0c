"""Phrases, boldness and the playground."""

import pytest
from sqlalchemy import func, select

from bot import generator, phrases
from bot.products import wording
from dialogues.flows.runner import NOT_FOUND
from dialogues.tables import conversations

SORRY = "Alas, no idea. Shall I fetch someone?"
KAYAKS = "Do you sell kayaks?"


@pytest.fixture(autouse=True)
def _as_shipped(shop):
    yield
    shop.admin.put("/phrases", json={}).raise_for_status()


def reword(shop, **own):
    return shop.admin.put("/phrases", json={"phrases": own})


def play(shop, *texts):
    turn = {"state": {}}
    for text in texts:
        turn = shop.admin.post("/playground", json={"text": text, "state": turn["state"]}).raise_for_status().json()
    return turn


def test_a_reworded_decline_is_said_at_once_and_still_known_for_one(shop):
    reword(shop, unknown=SORRY, near=SORRY, person="Fetching <b>someone</b>.", greeting="").raise_for_status()
    customer = shop.customer()
    assert customer.say("Hello")["text"] == phrases.SMALL_TALK["greeting"]
    assert customer.say(KAYAKS)["text"] == SORRY
    assert customer.say("yes")["text"].startswith(r"Fetching \<b>someone\</b>.")
    assert shop.ask("yes", KAYAKS, SORRY)["kind"] == "handoff"
    reword(shop, unknown="No clue.").raise_for_status()
    assert shop.ask("yes", KAYAKS, SORRY)["kind"] == "handoff"


def test_phrases_that_the_bot_could_not_use_are_refused(shop):
    assert "same words" in reword(shop, unknown="Hm.", greeting="Hm.").json()["detail"]
    assert "No phrase is named" in reword(shop, hello="Hi").json()["detail"]
    assert "longer than 500" in reword(shop, greeting="a" * 501).json()["detail"]
    assert reword(shop, greeting="\0").status_code == 422
    assert shop.admin.get("/phrases").json()["phrases"]["greeting"] == phrases.SMALL_TALK["greeting"]


def test_the_playground_remembers_explains_and_stores_nothing(shop):
    def stored():
        with shop.services.engine.connect() as connection:
            return connection.scalar(select(func.count()).select_from(conversations))

    before, question = stored(), "Does the warranty cover scratches on the mudguards?"
    why = play(shop, question)["why"]
    weighed = why["documents"]
    assert (why["route"], weighed["candidates"][0]["title"]) == ("documents", "Warranty, policies.md")
    assert weighed["confidence"] < weighed["threshold"] == generator.LEAST_CONFIDENCE["balanced"]
    assert "cosine" in weighed["signals"]
    assert play(shop, question, "Warranty")["replies"][0]["confidence"] == 1
    assert play(shop, question, "yes")["why"]["handoff_reason"] == "the customer asked for a person"
    assert play(shop, "Where is my order?", "never mind")["why"]["route"] == "flow"
    assert stored() == before


def test_the_consoles_boldness_moves_the_threshold(shop, monkeypatch):
    question = "How long is the frame warranty?"
    monkeypatch.setitem(generator.LEAST_CONFIDENCE, "careful", 1)
    assert shop.ask(question)["kind"] == "answer"
    shop.admin.put("/phrases", json={"boldness": "careful"}).raise_for_status()
    turn = play(shop, question)
    assert (turn["replies"][0]["kind"], turn["why"]["documents"]["threshold"]) == ("decline", 1)


def test_the_catalogues_phrases_are_reworded_and_recognised(shop):
    assert phrases.recalled("bot", wording.not_found([]).text).kind == "decline"
    assert phrases.recalled("bot", NOT_FOUND).kind == "decline"
    products = b"name,price\nCurlew Lite,10\nCurlew Max,20\n"
    shop.admin.post("/products/import", files={"file": ("p.csv", products)}).raise_for_status()
    reword(shop, which_product="Pick one:").raise_for_status()
    asked = shop.ask("How much is the Curlew?")
    assert asked["text"].startswith("Pick one: the **Curlew")
    assert "20" in shop.ask("the second one", "How much is the Curlew?", asked["text"])["text"]
