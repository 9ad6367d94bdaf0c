"""Modes, and what a customer meets in the queue."""

from datetime import UTC, datetime, timedelta

import pytest

from bot.desk.hours import DAYS
from bot.desk.outlook import BACK_TO_BOT, EMAIL_OFFER, NOBODY_THERE
from bot.models.runtime import Embedder
from bot.phrases import PERSON_BUTTON
from dialogues.attachments import Upload

QUESTION = "How long does the warranty last?"
FLOW = """
title: Book a collection
examples: [book a collection, please collect my bike, arrange a pick-up, I want my bike collected]
slots:
  code: {type: pattern, pattern: '\\d{5}', ask: 'What is your booking code?'}
steps:
  - ask: [code]
  - action: action_collect
    confirm: no
"""


def set_mode(shop, mode):
    shop.admin.put("/desk/modes/web", json={"mode": mode}).raise_for_status()


def queue(shop):
    return [ticket["id"] for ticket in shop.admin.get("/conversations").json()]


def heard(customer):
    return [each["text"] for each in customer.transcript()["messages"] if each["role"] != "customer"]


def approve(shop, customer, seq):
    return shop.admin.post(f"/conversations/{customer.id}/drafts/{seq}/approval")


def waiting(shop):
    customer = shop.customer()
    customer.notice = customer.say(PERSON_BUTTON)["text"]
    return customer


def test_a_handoff_says_what_wait_to_expect(shop, mailbox):
    assert waiting(shop).notice.endswith(NOBODY_THERE)
    shop.admin.put("/desk/mail", json=mailbox.settings).raise_for_status()
    shop.admin.put("/desk/availability", json={"available": True})
    assert waiting(shop).notice.endswith(f"one customer is ahead of you. {EMAIL_OFFER}")
    shop.admin.put("/desk/availability", json={"available": False})
    assert NOBODY_THERE in waiting(shop).notice

    days = [datetime.now(UTC).date() + timedelta(days=ahead) for ahead in range(3)]
    hours = {"week": dict.fromkeys(DAYS, "09:00-17:00"), "holidays": [str(day) for day in days[:2]]}
    shop.admin.put("/desk/hours", json=hours).raise_for_status()
    assert f"back on {days[2]:%A} {days[2].day} {days[2]:%B} at 09:00 (UTC)" in waiting(shop).notice


def test_going_back_to_the_bot_keeps_the_place(shop):
    first, second = waiting(shop), waiting(shop)
    assert "keep your place" in first.say(BACK_TO_BOT)["text"]
    assert "37 months" in first.say(QUESTION)["text"]
    assert (first.transcript()["state"], queue(shop)) == ("bot", [first.id, second.id])
    first.say(PERSON_BUTTON)
    assert (first.transcript()["state"], queue(shop)) == ("waiting", [first.id, second.id])


def test_an_emergency_moves_a_waiting_customer_to_the_front(shop):
    first, second = waiting(shop), waiting(shop)
    assert second.say(QUESTION) is None
    assert "emergency number" in second.say("the battery is on fire")["text"]
    assert second.say("there is smoke and fire everywhere") is None
    assert queue(shop) == [second.id, first.id]


def test_a_file_alone_goes_to_a_person_and_is_never_served_as_a_page(shop):
    customer, page = shop.customer(), Upload("../a\r\n.png", b"<script>alert(1)</script>")
    shop.services.customer_says(customer.id, "", None, [page])
    assert shop.services.conversations.get(customer.id).reason_kind == "attachment"
    [file] = shop.services.conversations.messages(customer.id)[0].attachments
    served = shop.admin.get(f"/conversations/{customer.id}/files/{file['id']}")
    assert (served.content, served.headers["content-type"]) == (page.content, "application/octet-stream")
    assert served.headers["content-disposition"] == "attachment; filename*=UTF-8''a.png"
    assert shop.admin.get(f"/conversations/{shop.customer().id}/files/{file['id']}").status_code == 404


def test_people_only_never_runs_the_models(shop, monkeypatch):
    set_mode(shop, "people")
    ran = []
    monkeypatch.setattr(Embedder, "embed", lambda _, texts: ran.append(texts))
    customer = shop.customer()
    notice = customer.say(QUESTION)
    assert (notice["kind"], notice["buttons"]) == ("handoff", [])
    assert [customer.say(text) for text in ("fire!", BACK_TO_BOT)] == [None, None]
    assert shop.admin.get(f"/conversations/{customer.id}/messages/1/suggestion").status_code == 422
    assert (ran, queue(shop)) == ([], [customer.id])


def test_a_draft_reaches_the_customer_only_once_approved(shop):
    set_mode(shop, "suggest")
    customer = shop.customer()
    assert customer.post(QUESTION).json() == {"state": "waiting", "replies": []}
    shop.admin.post(f"/conversations/{customer.id}/notes", json={"text": "Looks right."}).raise_for_status()
    assert heard(customer) == []
    assert [approve(shop, customer, 1).status_code for _ in range(2)] == [204, 409]
    [answer] = heard(customer)
    assert "37 months" in answer
    assert queue(shop) == []


def test_an_approved_draft_does_not_hide_an_unanswered_question(shop):
    set_mode(shop, "suggest")
    customer = shop.customer()
    assert [customer.say(text) for text in (QUESTION, "What do we have for breakfast today?")] == [None, None]
    approve(shop, customer, 1).raise_for_status()
    assert (len(heard(customer)), queue(shop)) == (1, [customer.id])


def test_a_draft_from_a_deleted_document_cannot_be_sent(shop):
    document = shop.upload("bells.md", b"# Bells\n\nThe brass bell weighs 85 grams.")
    set_mode(shop, "suggest")
    customer = shop.customer()
    customer.say("How much does the brass bell weigh?")
    assert list(shop.services.desk.margin.drafts(customer.id)) == [1]
    shop.admin.delete(f"/documents/{document['id']}")
    assert (approve(shop, customer, 1).status_code, heard(customer)) == (409, [])


def test_a_draft_from_a_blocked_passage_cannot_be_sent(shop):
    set_mode(shop, "suggest")
    customer, blocks = shop.customer(), shop.services.knowledge.blocks
    customer.say(QUESTION)
    block = blocks.add("help.md", "Warranty", "The warranty lasts 37 months.", "ada")
    refusal = approve(shop, customer, 1)
    blocks.remove(block)
    assert (refusal.status_code, heard(customer)) == (409, [])


def test_a_draft_from_an_faq_entry_can_be_sent_only_while_that_is_public(shop):
    entry = {"questions": ["Do you sell gift cards?"], "answer": "Yes, from 10 pounds."}
    address = f"/faqs/{shop.admin.post('/faqs', json=entry).raise_for_status().json()['id']}"
    set_mode(shop, "suggest")
    first, second = shop.customer(), shop.customer()
    for customer in (first, second):
        customer.say("Do you sell gift cards?")
    statuses = [approve(shop, first, 1).status_code]
    shop.admin.put(address, json=entry | {"audience": "staff"}).raise_for_status()
    statuses.append(approve(shop, second, 1).status_code)
    shop.admin.delete(address)
    assert (statuses, heard(first), heard(second)) == ([204, 409], [entry["answer"]], [])


def test_a_stream_ends_with_its_callers_access(shop):
    customer, keys = waiting(shop), shop.services.accounts.keys
    key, secret = keys.add("Follower", "agent", "test")
    with shop.admin.stream("GET", f"{customer.url}/events", headers={"Authorization": f"Bearer {secret}"}) as stream:
        news = (line for line in stream.iter_lines() if line.startswith("data:"))
        assert PERSON_BUTTON in next(news)
        keys.revoke(key.id)
        customer.say("I live at 5 Elm Road")
        assert next(news, None) is None


@pytest.fixture
def flow(shop):
    shop.admin.put("/flows/collect", json={"source": FLOW}).raise_for_status()
    shop.remote.answer = lambda _: (200, {"events": [], "responses": [{"text": "Booked for Friday."}]})
    yield
    shop.admin.delete("/flows/collect")


def test_no_action_runs_before_a_person_approves(shop, flow):
    set_mode(shop, "suggest")
    customer = shop.customer()
    customer.say("book a collection")
    approve(shop, customer, 1).raise_for_status()
    customer.say("12345")
    assert (shop.remote.requests, heard(customer)) == ([], ["What is your booking code?"])
    approve(shop, customer, 3).raise_for_status()
    assert [each.json["tracker"]["slots"]["code"] for each in shop.remote.requests] == ["12345"]
    assert heard(customer)[1:] == ["Booked for Friday."]


def test_an_address_that_a_flow_asks_for_is_not_taken_for_the_follow_up(shop, flow, mailbox):
    shop.admin.put("/desk/mail", json=mailbox.settings).raise_for_status()
    source = FLOW.replace("type: pattern, pattern: '\\d{5}'", "type: email")
    shop.admin.put("/flows/collect", json={"source": source}).raise_for_status()
    customer = waiting(shop)
    said = [customer.say(text)["text"] for text in (BACK_TO_BOT, "book a collection", "kim@example.org")]
    assert (said[-1], customer.transcript()["email"]) == ("Booked for Friday.", None)


def test_a_switch_to_suggest_only_holds_back_the_answer_under_way(shop, monkeypatch):
    embed = Embedder.embed
    monkeypatch.setattr(Embedder, "embed", lambda *given: set_mode(shop, "suggest") or embed(*given))
    assert shop.customer().say(QUESTION) is None


def test_an_urgent_message_gets_no_suggestion(shop):
    shop.upload("charging.txt", b"If the charger smells new, plug the charger in and leave it overnight.")
    (customer := shop.customer()).say("my charger smells burnt")
    found = shop.admin.get(f"/conversations/{customer.id}/messages/1/suggestion").json()
    assert (found["text"], found["sources"]) == (None, [])


def test_a_suggestion_says_when_it_draws_on_staff_only_sources(shop):
    secret = {"file": ("staff.md", b"# Goodwill\n\nAgents may give a goodwill voucher of up to 40 pounds.")}
    document = shop.finished(shop.admin.post("/documents", files=secret, data={"audience": "staff"}).json()["id"])
    customer, found = waiting(shop), []
    for seq, text in ((3, QUESTION), (4, "How big a goodwill voucher may agents give?")):
        customer.say(text)
        found.append(shop.admin.get(f"/conversations/{customer.id}/messages/{seq}/suggestion").json())
    shop.admin.delete(f"/documents/{document['id']}")
    assert ("37 months" in found[0]["text"], found[0]["is_staff_only"]) == (True, False)
    assert ("40 pounds" in found[1]["text"], found[1]["is_staff_only"]) == (True, True)
    assert len(heard(customer)) == 1


def test_a_blocked_customer_is_refused_until_unblocked(shop):
    customer = waiting(shop)
    for blocked, status in ((True, 403), (False, 200)):
        shop.admin.put(f"/conversations/{customer.id}/block", json={"blocked": blocked}).raise_for_status()
        assert (customer.post("hello").status_code, queue(shop)) == (status, [])
