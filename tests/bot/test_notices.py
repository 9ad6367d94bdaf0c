"""Which replies a notice joins. The reply that it meets is given."""

import time

import numpy as np
import pytest

from bot import generator, phrases
from bot.database import open_database
from bot.decision import Caller, Decision, Heard, handed_off
from bot.notices import NoticeRoute
from bot.reply import Reply, Source
from bot.settings import Settings
from knowledge_base.errors import NotFound
from knowledge_base.faq.entries import BadEntry
from knowledge_base.notices import Notice, Notices

RECALL = Notice("**Recall:** stop riding it.", products=("Curlew",))
DELAY = Notice("Parcels are a week late.", topics=("delivery", "check in", "gift card"))
CATALOGUE = ["Curlew", "Curlew Rack", "Pipit", "Acme Bell"]


@pytest.fixture
def route(models, tmp_path):
    def products_named(text):
        return [name for name in CATALOGUE if text in name]

    route = NoticeRoute(open_database(Settings(data=tmp_path)), models, products_named)
    route.store.add(RECALL)
    route.store.add(DELAY)
    return route


def answer(title="Guide", product=None):
    source = Source(document="guide.md", title=title, page=None, product=product, quote="Plain.")
    return Decision(Reply(kind="answer", text="Plain.", confidence=0.9, route="documents", sources=[source]))


def apply(route, text, decision=None, products=(), history=(), memory=None):
    heard = Heard(text, text, np.zeros(1), history, memory or {}, Caller())
    return route.apply(heard, decision or answer(), products)


@pytest.mark.parametrize("remembers", [True, False])
@pytest.mark.parametrize(
    "script",
    [
        {"How far does the curlew go?": RECALL, "what's the price?": RECALL, "Is it heavy?": RECALL, "why?": RECALL},
        {"Tell me about the Curlew": RECALL, "and the Pipit?": None, "Is it heavy?": None},
        {"Is the Curlew good?": RECALL, "What are your opening hours?": None, "Is that every day?": None},
        {"Is the Curlew good?": RECALL, "My lock broke, can I return it?": None},
        {"Do you deliver?": DELAY, "and to Ireland?": DELAY, "How long does it take?": DELAY, "and returns?": None},
        {"how much is delivrey": DELAY, "What is the warranty?": None},
        {"When is check-in?": DELAY, "Can I check my balance?": None, "Can cards be a gift?": DELAY, "A card?": None},
    ],
)
def test_a_notice_lasts_until_the_topic_changes(route, script, remembers):
    history, memory = [], {}
    for text, notice in script.items():
        decision = apply(route, text, history=history, memory=memory)
        assert decision.reply.text == (f"{notice.text}\n\nPlain." if notice else "Plain."), text
        history += [phrases.recalled("customer", text), phrases.recalled("bot", decision.reply.text)]
        memory = {key: value for key, value in decision.memory.items() if value and remembers}


def test_a_notice_reaches_a_conversation_that_began_before_it(route):
    history = [phrases.recalled("customer", "Is the Curlew good?"), phrases.recalled("bot", "Yes.")]
    assert RECALL.text in apply(route, "Is it heavy?", history=history).reply.text


def test_an_answer_is_about_what_its_sources_and_the_catalogue_say(route):
    assert RECALL.text in apply(route, "How do I oil a chain?", answer(product="curlew")).reply.text
    assert RECALL.text in apply(route, "the second one", products=["Curlew"]).reply.text
    assert DELAY.text in apply(route, "When will my bike come?", answer("Delivery times")).reply.text
    assert apply(route, "Is the Curlew Rack strong?", products=["Curlew Rack"]).reply.text == "Plain."
    assert apply(
        route, "Is it heavy?", products=["Pipit"], memory={"notices": list(route.store.all())[1:]}
    ) == Decision(answer().reply, {"notices": None})


def test_a_brand_covers_its_products_and_a_code_only_itself(route):
    route.store.add(Notice("Withdrawn.", products=("Acme", "K200")))
    assert "Withdrawn." in apply(route, "How loud is the bell?", products=["Acme Bell"]).reply.text
    assert "Withdrawn." in apply(route, "Is the k-200 loud?").reply.text
    assert apply(route, "Is the K2000 loud?").reply.text == "Plain."


def test_a_replacing_notice_leaves_nothing_of_the_answer(route):
    route.store.add(Notice("We are closed.", topics=("showroom",), mode="instead"))
    decision = apply(route, "Is the Curlew in the showroom?")
    assert decision.reply.text == f"We are closed.\n\n{RECALL.text}"
    assert "Plain" not in decision.reply.model_dump_json()


def test_a_notice_speaks_in_place_of_a_decline_but_not_of_a_handoff(route):
    reply = apply(route, "Is my Curlew safe?", Decision(generator.declined("unknown"))).reply
    assert (reply.kind, reply.route, reply.text) == ("answer", "notice", RECALL.text)
    assert reply.buttons[-1].label == phrases.PERSON_BUTTON
    assert apply(route, "My Curlew!", handed_off("person", "asked")).reply.text == phrases.HANDOFFS["person"]


def test_notices_are_stored_and_end_on_time(engine):
    store = Notices(engine)
    id = store.add(Notice(" Late. ", topics=("delivery", "", "delivery"), ends_at=time.time() + 60))
    assert [(each.text, each.topics) for each in store.all(with_ended=False).values()] == [("Late.", ("delivery",))]
    store.update(id, Notice("Late.", topics=("delivery",), ends_at=time.time() - 1))
    assert (store.all(with_ended=False), list(store.all())) == ({}, [id])
    store.remove(id)
    with pytest.raises(NotFound):
        store.update(id, DELAY)
    for faulty in (Notice("Late."), Notice(" ", ("a",)), Notice("Late.", ("?",)), Notice("Late.", ("a",), ends_at=1)):
        with pytest.raises(BadEntry):
            store.add(faulty)
