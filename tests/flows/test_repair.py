"""Starting a flow, and everything that a customer may do instead of answering it."""

import pytest

from bot.flows import ready
from bot.phrases import PERSON_BUTTON
from dialogues.utterance import Utterance
from tests.flows.harness import Chat

VISIT = """
title: Book a visit
examples: [I want to book a visit, please send an engineer, I need an appointment]
slots:
  email: {type: email, ask: Your e-mail?, from_customer: email}
  people: {type: number, ask: How many people?, min: 1}
  day: {type: date, ask: Which day?}
  note: {ask: Anything to add?}
steps:
  - say: Happy to.
  - ask: [email, people]
  - choose: Is there parking?
    answers:
      Yes:
      No:
        - say: We'll walk.
  - ask: [day, note]
  - say: "Booked for {people}, {email}: {note}"
"""
NUMBER = "What is your order number?"


@pytest.fixture(scope="module")
def services(new_services):
    services = new_services()
    services.flows.store.save({"visit": VISIT})
    return services


@pytest.fixture
def chat(services):
    return Chat(services)


@pytest.mark.parametrize(
    "text",
    [
        "Hello, my package still hasn't turned up",
        "has order #1001 been sent?",
        "track",
        "order not received yet",
        "status of 10042",
    ],
)
def test_order_status_is_on_by_default(chat, text):
    chat.say(text)
    assert (chat.last.reply.kind, chat.last.reply.route) == ("prompt", "flow")


@pytest.mark.parametrize(
    "text",
    [
        "what is your returns policy?",
        "how do I cancel an order?",
        "How do I track my order?",
        "how long does shipping take?",
        "I need to cancel my order",
        "I don't want to book a visit",
        "how do I book a visit?",
        "is delivery tracked",
        "still waiting for a reply to my email",
    ],
)
def test_a_question_for_the_documents_starts_nothing(chat, text):
    chat.say(text)
    assert chat.last.reply.route != "flow"
    assert "flows" not in chat.memory


def test_a_near_message_gets_a_button_that_starts_the_flow(chat):
    chat.say("how do I book a visit?")
    assert "Your e-mail?" in chat.say(chat.buttons[0])


def test_with_nothing_connected_a_person_gets_the_number_and_the_email(chat):
    chat.say("where is my order", "it's #A-1001", "ada@example.com")
    assert chat.last.reply.kind == "handoff"
    assert "order number: A-1001; e-mail: ada@example.com" in chat.reason


@pytest.mark.parametrize("text", ["never mind", "cancel", "oh forget it", "nvm"])
def test_cancelling_stores_nothing(chat, text):
    assert "stopped" in chat.say("where is my order", text)
    assert chat.memory["flows"]["stack"] == []
    assert chat.memory["flows"]["given"] == {}


def test_a_question_is_not_taken_for_a_value_even_by_a_slot_that_takes_any(chat):
    chat.say("I want to book a visit", "ada@example.com", "2", "yes")
    assert chat.say("are you open on Sunday?").endswith("Which day?")
    chat.say("Tuesday")
    assert chat.say("what are your hours?").endswith("Anything to add?")
    assert chat.say("Ring twice") == "Booked for 2, ada@example.com: Ring twice"


@pytest.mark.parametrize(
    "text",
    ["where is my order from December 2026", "my X200 hasn't arrived yet", "I paid 250 pounds, where is my order"],
)
def test_a_year_a_product_or_a_price_is_not_the_order_number(chat, text):
    assert NUMBER in chat.say(text)


def test_an_address_that_the_customer_wrote_to_is_not_theirs(chat):
    assert "Which e-mail" in chat.say("I emailed help@example.com twice. Where is my order 1001?")


def test_a_value_before_a_question_is_taken(chat):
    assert "Which e-mail" in chat.say("where is my order", "my number is 10042, can you check it?")


def test_a_pause_is_neither_a_value_nor_a_failed_try(chat):
    chat.say("I want to book a visit", "ada@example.com")
    assert chat.say("one moment", "hang on a second", "let me check") == "Take your time.\n\nHow many people?"


@pytest.mark.parametrize("text", ["thanks", "hold on", "how does the visit work?", "I don't know", "talk to support"])
def test_a_text_slot_does_not_store_what_is_no_answer(chat, text):
    assert "Booked" not in chat.say("I want to book a visit", "ada@example.com", "2", "yes", "Friday", text)


def test_not_knowing_twice_is_a_text_slots_answer(chat):
    chat.say("I want to book a visit", "ada@example.com", "2", "yes", "Friday")
    assert chat.say("not sure", "not sure").endswith(": not sure")


@pytest.mark.parametrize("texts", [["bye"], ["what are your hours?"] * 4])
def test_a_customer_who_has_moved_on_is_not_asked_again(chat, texts):
    assert NUMBER not in chat.say("where is my order", *texts)
    assert chat.memory["flows"]["stack"] == []


def test_repeating_the_request_offers_a_way_out(chat):
    assert "cancel" in chat.say(*["where is my order"] * 3)
    assert PERSON_BUTTON in chat.buttons


def test_another_request_is_not_taken_for_a_bad_value(chat):
    assert "look like" not in chat.say("where is my order", "I want to change my address")


def test_two_failed_tries_offer_a_person_who_gets_the_slots(chat):
    chat.say("where is my order 1001", "ada at example")
    assert PERSON_BUTTON not in chat.buttons
    chat.say("ada@example")
    assert PERSON_BUTTON in chat.buttons
    chat.say("yes please")
    assert "order number: 1001" in chat.reason


def test_asking_for_a_person_ends_the_flow_and_keeps_the_slots(chat, services):
    chat.say("where is my order 1001")
    assert "1001" in services.flows.details(chat.memory)
    chat.say("let me talk to a human")
    assert "order number: 1001" in chat.reason
    assert chat.memory["flows"]["given"]["order_number"][2] == "1001"


def test_a_flow_does_not_come_back_after_a_person_has_spoken(chat):
    chat.say("where is my order")
    chat.history.append(Utterance("agent", "It arrives tomorrow."))
    assert NUMBER not in chat.say("hello")


def test_a_correction_repeats_nothing_that_still_holds(chat):
    chat.say("I want to book a visit", "ada@example.com", "2", "No")
    assert chat.say("sorry, make it three people") == "I've changed the people to 3.\n\nWhich day?"
    assert chat.say("I gave you the wrong email") == "Your e-mail?"


def test_going_back_asks_the_last_question_again(chat):
    chat.say("I want to book a visit", "ada@example.com", "2", "No")
    assert chat.say("go back") == "Is there parking?"
    assert chat.say("go back") == "How many people?"


def test_another_flow_runs_and_returns_and_shares_the_email(chat):
    chat.say("where is my order 1001")
    assert chat.say("I also need to book a visit").endswith("Your e-mail?")
    chat.say("ada@example.com", "2", "Yes", "Friday", "none")
    assert chat.last.reply.text.startswith("Booked for 2")
    assert "order number: 1001; e-mail: ada@example.com" in chat.reason


def test_an_email_from_earlier_or_from_the_shop_is_not_asked_for(services):
    assert Chat(services).say("hi, I'm ada@example.com", "I want to book a visit").endswith("How many people?")
    assert Chat(services, email="ada@example.com").say("I want to book a visit").endswith("How many people?")


def test_a_customers_words_stay_text(chat):
    said = chat.say(
        "I want to book a visit", "a@example.com", "1", "yes", "Friday", "**{email}** [x](https://a.example)"
    )
    assert said.endswith(r"\*\*{email}\*\* \[x\](https://a.example)")


def test_a_conversation_finishes_on_the_version_that_it_began_with(new_services):
    services = new_services()
    earlier, later = Chat(services), Chat(services)
    earlier.say("where is my order")
    services.flows.store.save({"order_status": ready.order_status().split("slots:")[0] + "steps: [say: Ring us.]"})
    assert later.say("where is my order") == "Ring us."
    assert "e-mail" in earlier.say("1001")
    services.flows.store.delete("order_status")
    earlier.say("ada@example.com")
    assert earlier.last.reply.route != "flow"


def test_a_product_slot_takes_a_catalogue_name_and_offers_those_that_fit(new_services):
    services = new_services()
    services.products.import_file("p.csv", b"name,price\nOak Table,100\nOak Chair,40\nBrass Lamp,30\n")
    slots = "{item: {type: product, ask: Which product?}}"
    source = f"title: T\nexamples: [register my purchase]\nslots: {slots}\nsteps: [ask: item, say: 'Got {{item}}']"
    services.flows.store.save({"register": source})
    assert Chat(services).say("register my purchase", "the brass lamp") == "Got Brass Lamp"
    chat = Chat(services)
    chat.say("register my purchase", "oak")
    assert sorted(chat.buttons) == ["Oak Chair", "Oak Table"]
    assert chat.say("Oak Chair") == "Got Oak Chair"
