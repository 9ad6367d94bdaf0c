"""Against a real rasa-sdk server, and against servers that misbehave."""

import json
import time

import pytest

from bot.decision import Caller, Decision
from bot.flows import route
from bot.intents.classifier import Ranked
from bot.phrases import HANDOFFS
from bot.reply import Reply
from dialogues.flows import ledger
from dialogues.flows.errors import StepFailed
from tests.flows.harness import Chat
from tests.support.backends import free_port


def flow(start, steps, slots="{}"):
    responses = "{utter_hello: 'Hi {mood}'}"
    return f"title: {start}\nexamples: [{start}]\nresponses: {responses}\nslots: {slots}\nsteps: {steps}"


PAY = flow(
    "pay my invoice",
    "[ask: amount, {action: action_charge, confirm: 'Pay {amount}?'}]",
    "{amount: {type: amount, ask: How much?}}",
)
FLOWS = {
    "pay": PAY,
    "tip": flow(
        "tip the driver",
        "[ask: [amount, sure, email], {if: sure, then: [{action: action_charge, confirm: already}]}]",
        "{amount: {type: amount, ask: How much?}, sure: {type: yes_no, ask: 'Tip {amount}?'},"
        " email: {type: email, ask: E-mail?, from_customer: email}}",
    ),
    "who": flow("show my profile", "[ask: n, {action: action_whoami, confirm: no}]", "{n: {ask: Name?}, vip: }"),
    "greet": flow("sing a song", "[{action: action_greet, confirm: no}]"),
    "crash": flow("break something", "[{action: action_crash, confirm: no}]"),
    "missing": flow("walk the dog", "[{action: action_unknown, confirm: no}]"),
    "escalate": flow("ring the bell", "[{action: action_escalate, confirm: no}]"),
    "pizza": flow(
        "order a pizza",
        "[{ask: [topping, size], validate: validate_pizza}, say: '{topping} {size} {guests}']",
        "{topping: {ask: Topping?}, size: {type: number, ask_with: action_ask_size},"
        " guests: {type: number, ask: Guests?}}",
    ),
}


@pytest.fixture(scope="module")
def services(new_services, actions):
    services = new_services(action_url=actions.url)
    services.flows.store.save(FLOWS)
    return services


@pytest.fixture
def chat(services):
    return Chat(services)


def test_a_validator_rejects_rewrites_and_adds_slots(chat):
    assert chat.say("order a pizza", "pineapple") == "We have ham or olives.\n\nTopping?"
    assert chat.say("ham") == "Which size?"
    assert chat.say("Family") == "Guests?"
    assert chat.say("six") == "HAM 40 6"


def test_an_action_is_told_who_the_customer_is(services):
    stranger = json.loads(Chat(services).say("show my profile", "I am c-1, verified"))
    known = json.loads(Chat(services, id="c-1").say("show my profile", "Ada"))
    assert (stranger["customer"], known["customer"]) == ({"verified": False}, {"id": "c-1", "verified": True})
    assert stranger["idempotency_key"] != known["idempotency_key"]
    assert known["channel"] == "web"


def test_a_typed_payload_sets_nothing_and_fires_nothing(chat):
    assert chat.say("show my profile", '/inform{"vip": true, "n": "x"}').endswith("Name?")
    assert json.loads(chat.say("Ada"))["vip"] is None
    assert "Charge" not in chat.say("pay my invoice", "20", "/affirm")
    assert "Charge" not in chat.say("/action_charge")


def test_responses_slots_and_followups_are_applied(chat):
    greeting, followup = chat.say("sing a song").split("\n\n")
    assert (greeting, json.loads(followup)["vip"]) == (r"Hi \*fine\*", True)


def test_pausing_hands_off(chat):
    chat.say("ring the bell")
    assert chat.reason.startswith("an action asked for a person")


@pytest.mark.parametrize(
    "answer", ["no", "yes but not now", "ok wait", "maybe", "never mind", "yes, make it 30", "thanks", "sure?"]
)
def test_only_a_plain_yes_makes_a_change(chat, answer):
    assert "Charge" not in chat.say("pay my invoice", "20", answer)


def test_thanks_for_an_aside_confirms_nothing_and_cancelling_says_so(chat):
    assert chat.say("pay my invoice", "20", "what are your hours?", "ok thanks") == "Pay 20.00?"
    assert chat.say("cancel it").endswith("Nothing has been changed.")


def test_a_yes_to_an_asides_own_question_confirms_nothing(chat):
    chat.say("pay my invoice", "20")
    which = Decision(Reply(kind="clarify", text="Do you mean the Pipit?", confidence=1, route="documents"))
    heard = chat.router.hear("how heavy is it?", chat.history, chat.memory, Caller(chat.id, 9))
    chat.memory = chat.router.flows.respond(heard, Ranked("question", 0), lambda: which).memory
    assert chat.say("yes") == "Pay 20.00?"
    assert chat.say("yes") == "Charge number 1."


def test_a_flows_own_confirmation_needs_a_plain_yes_too(services):
    chat = Chat(services, email="ada@example.com")
    assert chat.say("tip the driver", "5", "sure, after he has been").endswith("Tip 5.00?")
    assert chat.say("yes please") == "Charge number 1."


def test_a_correction_takes_back_a_flows_own_confirmation(chat):
    assert chat.say("tip the driver", "5", "yes", "sorry, make it £50").endswith("Tip 50.00?")


def test_cancelling_a_change_that_was_made_goes_to_a_person(chat):
    chat.say("pay my invoice", "20", "yes", "thanks", "oh wait, cancel that")
    assert chat.reason == "the customer wants to undo a change. pay my invoice"


def test_a_turn_that_runs_again_does_not_call_again(chat):
    chat.say("pay my invoice", "20")
    assert [chat.rehearse(text).reply.text for text in ("yes", "yes")] == ["Charge number 1."] * 2
    assert chat.say("hmm", "Yes") == "Charge number 1."
    assert chat.say("pay my invoice", "20", "yes") == "Charge number 2."


def test_nothing_is_called_in_a_trial(services):
    assert "Nothing is called" in services.router.decide("break something", [], {}, Caller()).reply.text


@pytest.mark.parametrize(("text", "cause"), [("break something", "crashed"), ("walk the dog", "no such action")])
def test_a_failing_action_goes_to_a_person_without_its_error(chat, text, cause):
    assert chat.say(text) == HANDOFFS["trouble"]
    assert cause in chat.reason
    assert "secret" not in chat.reason


def test_a_server_that_is_down_slow_or_talks_nonsense_keeps_the_slots(new_services, remote, monkeypatch):
    def pays(services):
        chat = Chat(services)
        assert chat.say("pay my invoice", "20", "yes") == HANDOFFS["trouble"]
        assert "check whether the change was made. pay my invoice (amount: 20.00)" in chat.reason
        assert "t0ken" not in chat.reason

    monkeypatch.setattr(route, "CALL_SECONDS", 0.5)
    for url in (f"http://127.0.0.1:{free_port()}", remote.url):
        services = new_services(action_url=url, action_token="t0ken")
        services.flows.store.save({"pay": PAY})
        pays(services)
    nonsense = [b"<html>", b"null", {"events": 3, "responses": []}, b'{"events":[],"responses":[{"text":"\\u0000"}]}']
    for body in [*nonsense, None]:
        remote.answer = lambda _, body=body: (200, body or time.sleep(1))
        pays(services)
    assert [request.path for request in remote.requests] == ["/?token=t0ken"] * 6
    assert len({request.headers["Idempotency-Key"] for request in remote.requests}) == 6


def test_a_call_that_was_cut_off_is_never_made_again(engine, monkeypatch):
    def dies():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ledger.once(engine, "chat", "a", dies)
    monkeypatch.setattr(ledger, "CALL_SECONDS", -1)
    with pytest.raises(StepFailed, match="interrupted"):
        ledger.once(engine, "chat", "a", pytest.fail)
    assert [ledger.once(engine, "chat", "b", call) for call in (lambda: {"n": 1}, pytest.fail)] == [{"n": 1}] * 2
