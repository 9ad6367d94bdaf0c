"""What the bot says, with the real models."""

import pytest

from bot.answering.verdicts import verdict
from tests.support.product import serving
from tests.support.samples import POLICIES

KETTLES = {
    "breeze.md": b"# Breeze kettle\n\n## Capacity\n\nThe kettle holds 1.2 litres of water.\n",
    "gale.md": b"# Gale kettle\n\n## Capacity\n\nThe kettle holds 1.7 litres of water.\n",
}


@pytest.fixture(scope="module")
def bikes(models, tmp_path_factory):
    with serving(models, data=tmp_path_factory.mktemp("bikes")) as shop:
        shop.upload("help.md", POLICIES)
        yield shop


def test_an_answer_is_verbatim_and_cited(bikes):
    reply = bikes.ask("How long does the warranty last?")
    assert (reply["kind"], reply["short_answer"]) == ("answer", "37 months")
    (source,) = reply["sources"]
    assert (source["document"], source["title"]) == ("help.md", "Warranty")
    assert source["quote"] == reply["text"]
    assert source["quote"].encode() in POLICIES


def test_a_how_to_gives_all_its_steps(bikes):
    steps = "1. Switch the bike off.\n2. Turn the key clockwise.\n3. Lift the battery out by its handle."
    assert bikes.ask("how do i take the battery out")["text"] == f"To remove the battery:\n\n{steps}"


def test_a_numbered_clause_is_said_without_all_the_others(shop):
    clauses = [
        f"We keep the records of workshop {number} in a locked cabinet for {number} years." for number in range(2, 22)
    ]
    clauses[15] = "You may pay an invoice by bank transfer within 45 days."
    shop.upload("terms.md", "".join(f"{at}. {text}\n" for at, text in enumerate(clauses, 1)).encode())
    text = shop.ask("Can I pay an invoice by bank transfer?")["text"]
    assert "45 days" in text
    assert len(text.split()) < 120


def test_a_certain_no_comes_first_and_a_doubtful_one_is_left_out(models):
    assert (
        verdict("can i pay the driver in cash", "Cheques and cash on delivery are not accepted.", models.reader) == "No"
    )
    assert verdict("will my mug fit under it", "Thick cups should be warmed beforehand.", models.reader) == ""
    assert verdict("can i return it", "You cannot return it unless it is unused.", models.reader) == ""
    assert verdict("can you tell me how to pay", "Cash is not accepted.", models.reader) == ""


def test_a_link_keeps_its_address(bikes):
    assert "[the returns portal](https://example.com/returns)" in bikes.ask("How do I return a bike?")["text"]


def test_a_code_gets_its_own_row_or_nothing(bikes):
    assert bikes.ask("What does error E07 mean?")["text"] == "Code: E07; Meaning: The motor is too hot."
    assert bikes.ask("What does error E99 mean?")["kind"] == "decline"


@pytest.mark.parametrize(("follow_up", "kind"), [("does it cover tyres", "answer"), ("can i extend it", "decline")])
def test_what_was_just_quoted_answers_a_follow_up_only_if_it_fits(bikes, follow_up, kind):
    customer = bikes.customer()
    assert "tyres" in customer.say("how long is the warranty")["text"]
    assert customer.say(follow_up)["kind"] == kind


def test_follow_ups_and_topic_switches(bikes):
    customer = bikes.customer()
    assert "two hours" in customer.say("How fast is the Sprint charger?")["text"]
    assert customer.say("thanks")["kind"] == "chat"
    assert "79 pounds" in customer.say("How much does it cost?")["text"]
    assert "35 pounds" in customer.say("And the Trail rack?")["text"]
    assert "37 months" in customer.say("How long is the warranty?")["text"]


@pytest.mark.parametrize(
    "question",
    [
        "Hello there, how long is the warranty? Thanks!",
        "how long is the waranty",
        "I rode to the coast last week and the weather was lovely. " * 50 + "Anyway, how long is the warranty?",
    ],
    ids=["greeting", "typo", "600 words"],
)
def test_the_question_is_found_in_the_message(bikes, question):
    reply = bikes.ask(question)
    assert "37 months" in reply["sources"][0]["quote"]


def test_long_history_does_not_push_the_question_out(bikes):
    history = ["Tell me about racks. " * 300, "The Trail rack is sturdy. " * 300] * 10
    assert "37 months" in bikes.ask("How long does the warranty last?", *history)["text"]


@pytest.mark.parametrize(
    "question",
    [
        "What do we have for breakfast today?",
        "🚲🔥🙂",
        "???",
        "¿Cuánto dura la garantía?",
        "wie lange ist die garantie",
        "保修期多久",
    ],
)
def test_what_it_cannot_know_is_declined_with_a_person_on_offer(bikes, question):
    reply = bikes.ask(question)
    assert reply["kind"] == "decline"
    assert reply["buttons"][-1] == {"label": "Talk to a person"}


def test_with_no_documents_it_declines_then_hands_off(shop):
    customer = shop.customer()
    first = customer.say("How long does the warranty last?")
    assert (first["kind"], first["sources"], first["buttons"]) == ("decline", [], [{"label": "Talk to a person"}])
    assert customer.say("Do you deliver to Spain?")["kind"] == "handoff"


def test_yes_after_a_decline_takes_the_offer_of_a_person(bikes):
    declined = bikes.ask("What do we have for breakfast today?")["text"]
    assert bikes.ask("yes please", "What do we have for breakfast today?", declined)["kind"] == "handoff"
    assert bikes.ask("yes please")["kind"] == "chat"


@pytest.mark.parametrize(
    ("message", "kinds"),
    [
        ("Hello there", {"chat"}),
        ("thanks so much!", {"chat"}),
        ("hey folks", {"chat"}),
        ("good afternoon team", {"chat"}),
        ("cheers again", {"chat"}),
        ("thank you for the help!!", {"chat"}),
        ("hi everybody, how long is the warranty?", {"answer"}),
        ("is this a real person?", {"chat"}),
        ("could i talk with an actual human being", {"handoff"}),
        ("you are completely useless", {"handoff"}),
        ("my charger smells burnt", {"handoff"}),
        ("the battery is smoking and really hot", {"handoff"}),
        ("refund me or I'll take this to a lawyer", {"handoff"}),
        ("How do I cancel an order?", {"answer"}),
        ("could one of your agents repair my motor?", {"answer", "decline"}),
        ("is the battery case fireproof", {"answer", "decline"}),
    ],
)
def test_routing(bikes, message, kinds):
    assert bikes.ask(message)["kind"] in kinds


def test_two_products_get_a_question_back_unless_one_is_named(shop):
    documents = [shop.upload(name, content) for name, content in KETTLES.items()]
    named = shop.ask("How much water does the Gale hold?")["text"]
    assert ("1.7 litres" in named, "1.2" in named) == (True, False)

    assert shop.ask("How long does the Gale kettle take to boil?")["kind"] == "decline"

    customer = shop.customer()
    reply = customer.say("How much water does the kettle hold?")
    assert reply["kind"] == "clarify"
    assert {button["label"] for button in reply["buttons"]} == {"Breeze kettle", "Gale kettle", "Talk to a person"}
    assert customer.say("Gale kettle")["text"] == "The kettle holds 1.7 litres of water."

    shop.admin.delete(f"/documents/{documents[0]['id']}")
    withdrawn = customer.say("Breeze kettle")
    assert (withdrawn["kind"], "1.2" in str(withdrawn)) == ("decline", False)
