"""The FAQ's storage, imports and exports. A stand-in makes the vectors."""

import json

import numpy as np
import pytest

from bot.database import open_database
from bot.settings import Settings
from knowledge_base.errors import BadImport, NotFound
from knowledge_base.faq import store
from knowledge_base.faq.entries import BadEntry, Entry
from knowledge_base.faq.files import read_faq
from knowledge_base.faq.store import Faq
from knowledge_base.spreadsheets import write_table

GIFTS = "Yes, from £25; they last two years."
CLEAN = f'question,answer\nDo you sell gift cards?,"{GIFTS}"\nAre you hiring?,Each spring.\n'
QNA_COLUMNS = ["Question", "Answer", "Source", "Metadata", "SuggestedQuestions", "IsContextOnly", "Prompts", "QnaId"]


class Encoder:
    tag = "stand-in"

    def __init__(self):
        self.embedded, self.meanwhile = [], []

    def embed(self, texts):
        self.embedded += texts
        while self.meanwhile:
            self.meanwhile.pop()()
        return np.array([[len(text), 1] for text in texts], np.float32)


@pytest.fixture
def encoder():
    return Encoder()


@pytest.fixture
def faq(tmp_path, encoder):
    return Faq(open_database(Settings(data=tmp_path)), encoder)


def load(faq, text, **options):
    return faq.import_file("faq.csv", text.encode(), **options)


def entries(faq):
    return list(faq.current().entries.values())


def read(content, name="faq.csv"):
    return [each.entry for each in read_faq(name, content).entries]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n\r\n").encode("cp1252"),
        f'FAQ\n\n ANSWERS ;Q\n"{GIFTS}";Do you  sell gift cards? \nEach spring.;Are you hiring?\n'.encode(),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(content):
    assert read(content) == [Entry(("Do you sell gift cards?",), GIFTS), Entry(("Are you hiring?",), "Each spring.")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("title,body\na,b\n", "columns 'question' and 'answer'"),
        ("question,answer\n", "no rows"),
        ("question,answer,reply\nA?,B,C\n", "more than one column of answers"),
        ("question,answer\nNew?,Yes\n\nWhy?,\n", "Row 4: The answer is empty"),
        ("question,answer\nNew?,Yes\n???,No\n", "Row 3: The question is empty"),
        ("question,answer\nNew?,Yes\nnew,No\n", "Row 3: 'new' is also in row 2"),
        ("question,answer,status\nNew?,Yes,secret\n", "Row 2: 'secret' is not an audience"),
        ("question,answer,url\nNew?,Yes,javascript:go()\n", "Row 2: The link"),
        ("question,answer,prompts\nNew?,Yes,[1]\n", "Row 2: Prompts"),
        (f"question,answer\n{'a' * 1001},Yes\n", "Row 2: A question is longer"),
    ],
)
def test_a_faulty_file_is_explained_and_changes_nothing(faq, text, message):
    with pytest.raises(BadImport, match=message):
        load(faq, text)
    assert entries(faq) == []


def test_wordings_come_from_rows_or_from_columns():
    rows = "question,answer\nA?,We are open until six.\nB?,Yes.\nC?,We are open until six.\nD?,Yes.\nb,Yes.\n"
    assert [entry.questions for entry in read(rows.encode())] == [("A?", "C?"), ("B?",), ("D?",)]
    columns = b'Question 1,Question 2,Alternative questions,Answer\nA?,B?,"C?|D?\nE?",Yes.\n'
    assert read(columns)[0].questions == ("A?", "B?", "C?", "D?", "E?")


def test_the_narrowest_audience_in_a_row_holds():
    text = "question,answer,Published,Internal\nA,1,yes,\nB,2,no,\nC,3,TRUE,x\nD,4,,\n"
    assert [entry.audience for entry in read(text.encode())] == ["public", "draft", "staff", "draft"]


@pytest.mark.parametrize("suffix", [".tsv", ".xlsx"])
def test_a_qna_maker_export_keeps_its_wordings_steps_and_prompts(suffix):
    def row(question, answer, id, context_only=False, **prompts):
        listed = [{"DisplayOrder": 0, "QnaId": to, "DisplayText": label} for label, to in prompts.items()]
        return [question, answer, "Editorial", "", "[]", str(context_only), json.dumps(listed), str(id)]

    rows = [
        row("No sound", "Is it muted?", 1, Yes=2),
        row("It is silent", "Is it muted?", 1, Yes=2),
        row("Yes", r"1.  \n\nPress Mute.\n\n2.  \n\nListen.", 2, True),
        row("No picture", "Is it on?", 3, Yes=4),
        row("Yes", "Check the cable.", 4, True),
    ]
    assert read(write_table(suffix, QNA_COLUMNS, rows), f"kb{suffix}") == [
        Entry(("No sound", "It is silent"), "Is it muted?", follow_ups=("Yes -> No sound: Yes",)),
        Entry(("No sound: Yes",), "1. Press Mute.\n\n2. Listen.", button_only=True),
        Entry(("No picture",), "Is it on?", follow_ups=("Yes -> No picture: Yes",)),
        Entry(("No picture: Yes",), "Check the cable.", button_only=True),
    ]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
def test_an_export_imports_again_unchanged(faq, suffix):
    faq.add(
        Entry(("=SUM(1)?", "a | b", "Où?"), '- one\n- "two"\tC:\\new', "staff", "https://example.com/a", ("x -> 007",))
    )
    faq.add(Entry(("007",), "We are open until six.", "draft", button_only=True))
    faq.add(Entry(("Late?",), "We are open until six.", "draft", button_only=True))
    exported = faq.export(suffix)
    assert read(exported, f"faq{suffix}") == entries(faq)
    assert faq.import_file(f"faq{suffix}", exported, remove_others=True).unchanged == 3
    assert b'"=SUM' not in exported


def test_a_preview_tells_what_the_import_then_does(faq, encoder):
    load(faq, CLEAN)
    before, text = entries(faq), "question,answer\nare you hiring,Not now.\nOpen late?,No.\n"
    encoder.embedded.clear()
    preview = load(faq, text, preview=True, remove_others=True)
    assert (entries(faq), encoder.embedded) == (before, [])
    assert (preview.added, preview.updated, preview.removed, preview.unchanged) == (1, 1, 1, 0)
    assert load(faq, text, remove_others=True) == preview
    assert [entry.answer for entry in entries(faq)] == ["Not now.", "No."]


def test_importing_again_embeds_only_new_wordings_even_after_a_restart(engine, encoder):
    load(Faq(engine, Encoder()), CLEAN)
    load(Faq(engine, encoder), CLEAN.replace("Each spring", "In May") + "Open late?,No.\n")
    assert encoder.embedded == ["Open late?"]


def test_what_a_file_does_not_mention_is_kept(faq):
    faq.add(Entry(("A?", "B?", "C?"), "Old.", "staff", "https://example.com"))
    load(faq, "question,answer,audience\nB?,New.,\nC?,Apart.,\n")
    assert entries(faq) == [
        Entry(("A?", "B?"), "New.", "staff", "https://example.com"),
        Entry(("C?",), "Apart.", "staff", "https://example.com"),
    ]


def test_a_wording_moves_to_the_entry_that_the_file_gives_it(faq):
    load(faq, "question,answer\nA?,1\nB?,2\n")
    load(faq, "question,answer,other wordings\nA?,1,B?\n")
    assert entries(faq) == [Entry(("A?", "B?"), "1")]


def test_no_two_entries_answer_one_wording(faq):
    faq.add(Entry(("Is C++ supported?",), "Yes."))
    faq.add(Entry(("Is C# supported?",), "No."))
    with pytest.raises(BadEntry, match="already answers"):
        faq.add(Entry(("is c++ supported",), "No."))


def test_the_limit_counts_what_is_stored_too(faq, monkeypatch):
    monkeypatch.setattr(store, "MOST_WORDINGS", 2)
    load(faq, CLEAN)
    load(faq, CLEAN.replace("Each spring", "In May"))
    with pytest.raises(BadEntry, match="limit of 2"):
        load(faq, "question,answer\nMore?,No.\n", preview=True)


def test_every_process_follows_changes_and_none_is_lost_in_a_race(engine, encoder):
    one, other = Faq(engine, encoder), Faq(engine, Encoder())
    encoder.meanwhile.append(lambda: other.add(Entry(("Are you hiring?",), "No.", "draft")))
    load(one, CLEAN)
    id = other.current().worded("are you hiring").id
    assert other.get(id) == Entry(("Are you hiring?",), "Each spring.", "draft")
    other.update(id, Entry(("Jobs?",), "None."))
    assert [entry.answer for entry in entries(one)] == ["None.", GIFTS]
    other.remove(id)
    with pytest.raises(NotFound):
        one.update(id, Entry(("Jobs?",), "Some."))


@pytest.mark.parametrize("column", ["Internal only", "Confidential", "Agent-only", "Archived", "is_deleted"])
def test_a_row_that_is_marked_as_not_for_customers_is_not_public(column):
    marked, unmarked = read(f"question,answer,{column}\nA,1,yes\nB,2,\n".encode())
    assert (marked.audience != "public", unmarked.audience) == (True, "public")


@pytest.mark.parametrize(
    "text", ["question,answer,internal\nCode?,SECRET,\n", "question,answer,other wordings\nOffers?,SECRET,Code?\n"]
)
def test_an_import_that_names_no_audience_publishes_nothing(faq, text):
    faq.add(Entry(("Offers?",), "None today."))
    faq.add(Entry(("Code?",), "SECRET", "staff"))
    load(faq, text)
    assert [entry.audience for entry in entries(faq) if entry.answer == "SECRET"] == ["staff"]
