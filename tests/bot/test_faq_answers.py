"""Matching with the real models. The documents' reply is given, so no server is needed."""

from pathlib import Path

import pytest

import bot.demo
from bot import generator, phrases
from bot.database import open_database
from bot.decision import Caller, Decision, Heard
from bot.faq import FaqRoute
from bot.faq.answers import as_quote, as_reply
from bot.reply import Button, Reply, Source
from bot.settings import Settings
from knowledge_base.faq.entries import Entry

ANSWERS = {
    "How do I cancel my order?": "Open the order in your account and choose Cancel.",
    "How do I cancel a workshop booking?": "Phone the workshop a day ahead.",
    "Do you ship to Canada?": "Yes. Delivery to Canada costs $18.",
    "Do you ship to Norway?": "Yes. Delivery to Norway costs $25.",
    "What does error E04 mean?": "The motor is too hot. Let it cool for ten minutes.",
    "How do I turn on the alarm?": "Hold the bell button for two seconds.",
    "What is covered by the warranty?": "The warranty covers the frame and the motor.",
    "How do I unlock the Pipit?": "Turn the key to the left.",
    "How should I wash the rain jacket?": "Wash it at 30 degrees, without softener.",
    "How long does a refund take?": "A refund takes five working days.",
    "Wie lange dauert die Lieferung nach Berlin?": "Drei Tage.",
}


@pytest.fixture(scope="module")
def route(models, tmp_path_factory):
    settings = Settings(data=tmp_path_factory.mktemp("faq"))
    route = FaqRoute(open_database(settings), models, settings)
    for question, answer in ANSWERS.items():
        route.add(question, answer)
    return route


@pytest.fixture
def ask(route, models):
    def ask(text, *earlier, documents=None, memory=None, is_staff=False):
        history = [phrases.recalled("bot" if at % 2 else "customer", said) for at, said in enumerate(earlier)]
        heard = Heard(text, text, models.embedder.embed([text])[0], history, memory or {}, Caller(is_staff=is_staff))
        return route.respond(heard, lambda: Decision(documents or generator.declined("unknown")))

    return ask


def source(quote):
    return Source(document="guide.md", version=1, title="Guide", page=None, quote=quote)


@pytest.mark.parametrize(
    ("question", "wording"),
    [
        ("HOW DO I CANCEL MY ORDER", "How do I cancel my order?"),
        ("I want to cancel the order that I placed today", "How do I cancel my order?"),
        ("can you deliver to norway", "Do you ship to Norway?"),
        ("I have error e4", "What does error E04 mean?"),
        ("Wie lange dauert die Lieferung nach Berlin", "Wie lange dauert die Lieferung nach Berlin?"),
    ],
)
def test_a_matching_entry_is_given_word_for_word(ask, question, wording):
    reply = ask(question).reply
    assert (reply.kind, reply.route, reply.text) == ("answer", "faq", ANSWERS[wording])
    assert [(each.document, each.title, each.quote) for each in reply.sources] == [("FAQ", wording, ANSWERS[wording])]


@pytest.mark.parametrize(
    "question",
    [
        "How do I cancel my subscription?",
        "How do I cancel?",
        "cancel my account",
        "Do you ship to Brazil?",
        "do you ship to sweden",
        "What does error E07 mean?",
        "How do I turn off the alarm?",
        "What is not covered by the warranty?",
        "How do I lock the Pipit?",
        "how do I unlock the curlew",
        "How should I wash the helmet?",
        "Wie viel kostet die Lieferung nach Berlin?",
        "What do we have for breakfast today?",
        "🙂",
        "my order " * 600,
    ],
    ids=lambda question: question[:40],
)
def test_a_near_miss_is_not_answered(ask, question):
    assert ask(question).reply.kind == "decline"


@pytest.mark.parametrize(
    ("earlier", "question", "wording"),
    [
        ("Is the rain jacket warm?", "how do I wash it?", "How should I wash the rain jacket?"),
        ("Is the helmet light?", "how do I wash it?", None),
        ("Do you ship to Canada?", "and Norway?", "Do you ship to Norway?"),
        ("Do you ship to Canada?", "what about Peru?", None),
        ("Can I get a refund?", "How long does it take?", "How long does a refund take?"),
        ("Can I get my bike serviced?", "How long does it take?", None),
        ("Do you ship to Canada?", "Is it possible to cancel my order?", "How do I cancel my order?"),
    ],
)
def test_a_follow_up_is_read_with_the_question_before_it(ask, earlier, question, wording):
    reply = ask(question, earlier, "Yes.").reply
    assert (reply.sources[0].title if reply.kind == "answer" else None) == wording


def test_the_documents_win_only_where_they_speak_of_a_detail_that_the_entry_lacks(ask):
    quote = "A refund to PayPal takes one day."
    documents = Reply(kind="answer", text=quote, confidence=0.9, route="documents", sources=[source(quote)])
    assert ask("How long does a PayPal refund take?", documents=documents).reply.route == "documents"
    assert ask("how long do refunds take", documents=documents).reply.route == "faq"


def test_near_entries_share_a_declines_three_buttons(ask):
    buttons = [Button(label=label) for label in ("A", "B", "C", phrases.PERSON_BUTTON)]
    near = generator.declined("near").model_copy(update={"buttons": buttons, "sources": list(map(source, "ABC"))})
    reply = ask("How do I cancel?", documents=near).reply
    labels = [button.label for button in reply.buttons]
    assert (set(labels[:2]), labels[2:]) == (set(list(ANSWERS)[:2]), ["A", phrases.PERSON_BUTTON])
    assert [each.quote for each in reply.sources] == [ANSWERS[labels[0]], ANSWERS[labels[1]], "A"]


def test_a_button_gives_its_entry_as_it_is_now(ask, route):
    more = route.store.add(Entry(("Muted",), "Press Mute.", button_only=True))
    route.store.add(Entry(("No sound",), "Is it muted?", follow_ups=("Yes -> Muted", "No such entry")))
    first = ask("no sound")
    assert [button.label for button in first.reply.buttons] == ["Yes"]
    assert ask("Muted").reply.text != "Press Mute."
    route.store.update(more, Entry(("Muted",), "Press Mute twice.", button_only=True))
    assert ask("Yes", memory=first.memory).reply.text == "Press Mute twice."
    route.store.remove(more)
    assert ask("Yes", memory=first.memory).reply.text == phrases.DECLINES["withdrawn"]


@pytest.mark.parametrize("audience", ["draft", "staff"])
def test_only_staff_hear_of_an_unpublished_entry(ask, route, audience):
    id = route.store.add(Entry(("What is the door code?",), "It is 4711.", audience))
    assert ask("what's the code for the door", is_staff=True).reply.text == "It is 4711."
    for question in ("What is the door code?", "what's the code for the door", "old button"):
        assert "4711" not in ask(question, memory={"faq": {"old button": id}}).reply.model_dump_json()
    route.store.remove(id)


def test_the_sample_shops_faq_imports(models, tmp_path):
    settings, path = Settings(data=tmp_path), Path(bot.demo.__file__).with_name("faq.csv")
    assert FaqRoute(open_database(settings), models, settings).import_file(path.name, path.read_bytes()).added == 13


@pytest.mark.parametrize(
    ("typed", "markdown"),
    [
        ("**Yes.** See [this](https://example.com/a_(b)).", "**Yes.** See [this](https://example.com/a_%28b%29)."),
        ("Go to https://example.com/a.", "Go to [https://example.com/a](https://example.com/a)."),
        ("Steps:\n1) Open\n  * Push\n2) Close\nDone!", "Steps:\n\n1. Open\n    - Push\n2. Close\n\nDone!"),
        ("## Sizes\n> 5*3*2 in \\\\pc", "**Sizes**\n\n\\> 5\\*3\\*2 in \\\\\\\\pc"),
        ("Type <script>go()</script>", "Type \\<script>go()\\</script>"),
        ("[a](javascript:go) ![b](https://example.com/b.png)", "\\[a\\](javascript:go) [b](https://example.com/b.png)"),
        (
            '<p>Use <a href="https://example.com">this</a>:</p><ol><li>A &amp; B</li></ol>',
            "Use [this](https://example.com):\n\n1. A & B",
        ),
    ],
)
def test_an_answer_becomes_safe_markdown(typed, markdown):
    assert as_reply(typed) == markdown


def test_a_quote_is_the_answer_without_markup():
    assert as_quote(as_reply("**Yes**, [here](https://example.com): a[0](1) * 2")) == "Yes, here: a[0](1) * 2"
