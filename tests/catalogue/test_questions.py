"""The catalogue's route with the real models, and documents that know nothing unless a test says so."""

from pathlib import Path

import pytest

import bot.demo
from bot.database import open_database
from bot.decision import Caller, Decision, Heard
from bot.products import ProductRoute
from bot.reply import Reply
from bot.settings import Settings
from dialogues.utterance import Utterance

SAMPLES = Path(__file__).parents[2] / "benchmarks" / "catalogues"
FILES = [*sorted(SAMPLES.glob("*/products.csv")), Path(bot.demo.__file__).with_name("products.csv")]
FROM_DOCUMENTS = "From the documents."


def route_in(folder, models):
    settings = Settings(data=folder)
    return ProductRoute(open_database(settings), models, settings)


@pytest.fixture(scope="module")
def route(tmp_path_factory, models):
    """One shop that sells all of it, so that each trade's words get in the others' way."""
    route = route_in(tmp_path_factory.mktemp("data"), models)
    for path in FILES:
        route.import_file(path.name, path.read_bytes())
    return route


def talk(route, *messages, documents="decline"):
    """The last reply, and what the last message was heard as."""
    history = []
    for text in messages:
        heard = Heard(text, text, None, list(history), {}, Caller())
        fallback = Decision(Reply(kind=documents, text=FROM_DOCUMENTS, confidence=0, route="documents"))
        reply = route.respond(heard, lambda fallback=fallback: fallback).reply
        history += [Utterance("customer", text), Utterance("bot", reply.text, reply.kind)]
    return reply, heard


def said(route, *messages, **options):
    return talk(route, *messages, **options)[0].text.replace("**", "")


@pytest.mark.parametrize(
    ("question", "reply"),
    [
        ("How much is the Pipit?", "The Pipit costs £1,690."),
        ("pebbel earbuds prcie", "The Pebble Earbuds cost $59.99."),
        ("price of ar14 512?", "The Aria 14 (512 GB) costs $1049.00. It is out of stock."),
        ("what does the gruyere cost", "The Gruyère Réserve costs 7,80 €."),
        ("how much is the napoli espresso", "The Espresso Beans Napoli costs 6,90 € (250 g) or 22,50 € (1 kg)."),
        ("how much is a battery for the curlew", "The Curlew Spare Battery costs £499."),
        ("is the ember jacket on sale?", "The Ember Down Jacket was 210, and the price is now 169."),
        ("is the fellside in stock in medium red", "The Fellside Rain Jacket (M, Red) is out of stock."),
        ("how many vista 32 do you have left", "We have 2 of the Vista 32 Monitor in stock."),
        ("what sizes does the pipit come in", "The Pipit comes with a choice of frame size: Small, Medium or Large."),
        ("how heavy is the boom speaker", "The Boom 5 Speaker weighs 0.7 kg."),
        ("how long does the battery last on the aria 16", "The battery life of the Aria 16 is 11 hours."),
        ("is the hazelnut chocolate vegan", "No. The Hazelnut Chocolate is listed as “vegan: no”."),
        ("how many people does the bothy 4 sleep", "Bothy 4 Tent: A family tent that sleeps four."),
        ("cheapest laptop?", "The cheapest is the Tundra Book, at $549.00."),
        ("any tents under 2000 g", "The Bothy 2 Tent costs 289. It is in stock."),
        ("which bike is lighter", "That would be the Pipit (weight: 18 kg)."),
        ("is the curlew cheaper than the pipit", "The Pipit is cheaper: £1,690, against £2,390 for the Curlew."),
        ("which charger works with the aria 16", "The 100W Desk Charger is compatible with the Aria 16."),
        ("does the child seat fit the pipit", "The Child Seat is listed only for the Curlew."),
        (
            "what does the travel charger fit",
            "The 65W Travel Charger is compatible with the Aria 14 and the Tundra Book.",
        ),
    ],
)
def test_it_answers_before_the_documents(route, question, reply):
    assert said(route, question, documents="answer") == reply


@pytest.mark.parametrize(
    "question",
    [
        "how do I charge the Pipit?",
        "is delivery free over 50?",
        "how much is delivery for the vista 32",
        "how much is a case for the pebble earbuds",
        "how long does the battery last on the tundra book",  # Other laptops have that column.
        "what is the screen resolution of the aria 14",
        "is the honey organic",
        "how heavy is the aria 18",  # Unpublished.
        "what does the Pipit cost you?",
        "what is the landed on the aria 14",
        "who is the vendor of the boom speaker",
        "do you have anything from Shenzhen Oriel",
        "whats the cheapest thing you sell",  # The prices are in three currencies.
        "🙂",
        pytest.param("x" * 8000, id="one endless word"),
    ],
)
def test_it_leaves_the_rest_alone(route, question):
    assert said(route, question) == FROM_DOCUMENTS


@pytest.mark.parametrize(
    "name", ["HX-301 headphones", "aria 18", "Aria 14 Pro", "summit storm tent", "white chocolate"]
)
def test_a_near_name_is_not_answered_with_its_neighbour(route, name):
    reply, _ = talk(route, f"how much is the {name}?")
    assert reply.kind == "decline"
    assert not any(word in reply.model_dump_json() for word in ("Aria 18", "Summit", "2199", "799"))


@pytest.mark.parametrize(
    ("messages", "opening"),
    [
        (["guitar straps that are not leather"], "The Woven Guitar Strap costs £12.00."),
        (["i dont want leather. which straps are under £50"], "The Woven Guitar Strap costs £12.00."),
        (["cheapest amp apart from the brickhouse 10"], "The cheapest is the Brickhouse 15 Practice Amp"),
        (["it has to have reverb, whats your cheapest amp"], "The cheapest is the Brickhouse 15 Practice Amp"),
        (["which amps are out of stock"], "The Brickhouse 10 Practice Amp costs £59.00. It is out of stock."),
        (["any amps around £250"], "The Brickhouse 50 Stage Amp costs"),
        (["ukuleles under forty pounds"], "The Koa Bay Soprano Ukulele costs"),
        (["ive got £40, is there a ukulele i could buy"], "The Koa Bay Soprano Ukulele costs"),
        (["amps £70-£100"], "The Brickhouse 15 Practice Amp costs"),
        (["amps under £100", "whats the most expensive one"], "The most expensive is the Brickhouse 15"),
        (["guitar straps under £50", "any in blue?"], "The Woven Guitar Strap costs"),
        (["how much is the d310", "and the footswitch, is that available"], "The Two-Button Footswitch is in stock."),
        (["wats the price of the tenor ukul"], "The Koa Bay Tenor Ukulele costs £69.00."),
        (["im starting a band and need to know the price of the rumble"], "The Voltline Rumble Bass costs £299.00."),
        (["any chance you still have the sustain pedal"], "The Sustain Pedal costs £19.50. It is in stock."),
        (["is the rumble in stock", "how many"], "We have 5 of the Voltline Rumble Bass in stock."),
        (["how much do i save on the ember jacket"], "The Ember Down Jacket was 210"),
        (["how many watts is the stage amp"], "The output of the Brickhouse 50 Stage Amp is 50 W."),
        (["how many keys on the sonata 88"], "The number of keys of the Sonata 88 Digital Piano is 88."),
    ],
)
def test_conditions_are_kept_and_chatter_is_not(route, messages, opening):
    assert said(route, *messages).startswith(opening)


@pytest.mark.parametrize(
    "messages",
    [
        ["any chocolate without hazelnuts"],
        ["im allergic to nuts, whats your cheapest chocolate"],
        ["i dont like anything noisy. which amps are under £100"],
        ["any amps that arent noisy"],
        ["whats the second cheapest amp"],
        ["i want the rumble with engraving, how much"],
        ["for a custom size how much is the piano stand"],
        ["how much is the rumble", "do you sell bagpipes", "how much are they"],
    ],
)
def test_a_condition_that_cannot_be_judged_is_not_dropped(route, messages):
    assert said(route, *messages) == FROM_DOCUMENTS


def test_the_other_one_is_of_the_same_kind(tmp_path, models):
    route = route_in(tmp_path, models)
    route.import_file("a.csv", b"name,price\nRed Lamp,30\nGreen Lamp,20\nGreen Mug,5\n")
    assert said(route, "which is cheaper the red lamp or the green one").startswith("The Green Lamp is cheaper")


def test_a_count_is_not_taken_from_a_neighbouring_number(tmp_path, models):
    route = route_in(tmp_path, models)
    route.import_file("a.csv", b"name,description\nSonata Keyboard,Touch-sensitive keys and 400 voices.\n")
    assert said(route, "how many keys has the sonata keyboard got") == FROM_DOCUMENTS
    assert "400 voices" in said(route, "how many voices has the sonata keyboard got")


def test_an_ambiguous_name_gets_a_question_back_whose_buttons_answer(route):
    reply, _ = talk(route, "how heavy is the vista?")
    assert (reply.kind, [each.product for each in reply.sources]) == (
        "clarify",
        ["Vista 27 Monitor", "Vista 32 Monitor"],
    )
    for choice in (reply.buttons[1].label, "the second one", "32"):
        assert said(route, "how heavy is the vista?", choice) == "The Vista 32 Monitor weighs 7.9 kg."
    assert route.is_chosen_in(talk(route, "how heavy is the vista?", "the second one")[1])


@pytest.mark.parametrize(
    ("messages", "reply"),
    [
        (["what teas do you have", "where is the first one from"], "The origin of the Earl Grey Tea is Sri Lanka."),
        (["how much is the dark chocolate", "and the hazelnut one?"], "The Hazelnut Chocolate costs 3,20 €."),
        (["how much is the fellside in small", "and in large?"], "The Fellside Rain Jacket (L, Navy) costs 155."),
        (["how much is the 512gb aria 14", "is it in stock"], "The Aria 14 (512 GB) is out of stock."),
        (
            ["how much is the pipit", "is the curlew cheaper?"],
            "The Pipit is cheaper: £1,690, against £2,390 for the Curlew.",
        ),
        (["cheapest laptop", "and the dearest?"], "The most expensive is the Aria 16, at $1399.00."),
        (["tell me about the pipit", "how much is the battery"], "The Pipit Spare Battery costs £349."),
        (["tell me about the pipit", "when do you open?", "how much is it"], FROM_DOCUMENTS),
    ],
)
def test_follow_ups(route, messages, reply):
    assert said(route, *messages) == reply


@pytest.mark.parametrize(
    ("messages", "names"),
    [
        (["how do I charge the pipit"], ["Pipit"]),
        (["tell me about the curlew", "can I ride it in the rain?"], ["Curlew"]),
        (["tell me about the curlew", "how do I adjust the saddle?"], ["Curlew"]),
        (["tell me about the curlew", "what are your opening hours?"], []),
        (["how long does delivery take"], []),
    ],
)
def test_the_product_under_discussion(route, messages, names):
    assert route.under_discussion(talk(route, *messages)[1]) == names


def test_names_for_a_flow(route):
    assert route.named_in("my bothy tent") == ["Bothy 2 Tent", "Bothy 4 Tent"]
    assert route.named_in("it's a curlw") == ["Curlew"]
    assert route.named_in("aria 18") == route.named_in("no idea") == []


@pytest.mark.parametrize("prefix", ["", "Product "])
def test_the_price_follows_the_product_under_discussion(tmp_path, models, prefix):
    route = route_in(tmp_path, models)
    route.import_file("a.csv", f"name,price\n{prefix}A,10\n{prefix}B,20\n".encode())
    messages = ["Tell me about B", "what's the price?", "and A?"]
    assert [talk(route, *messages[:count])[0].short_answer for count in (2, 3)] == ["20", "10"]


def test_changes_take_effect_at_once_and_text_stays_text(tmp_path, models):
    route = route_in(tmp_path, models)
    assert said(route, "how much is the mug") == FROM_DOCUMENTS
    route.import_file("a.csv", b"name,price,colour,url\nMug,5,[red](http://x),https://shop.example/mug\n")
    reply, _ = talk(route, "what colour is the mug")
    assert (reply.text, reply.sources[0].url) == (
        r"The **Mug** comes in \[red\](http://x).",
        "https://shop.example/mug",
    )
    route.catalogue.set_public("Colour", False)
    route.catalogue.set_currency("GBP")
    assert said(route, "what colour is the mug") == said(route, "do you have anything red") == FROM_DOCUMENTS
    assert said(route, "how much is the mug") == "The Mug costs £5."
    route.import_file("a.csv", b"name,published\nMug,no\n")
    assert said(route, "how much is the mug") == FROM_DOCUMENTS


def test_a_description_that_mentions_a_child_does_not_make_it_a_childs_product(route):
    assert talk(route, "do you sell kids bikes")[0].kind == "decline"
