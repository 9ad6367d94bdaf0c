from datetime import date

import pytest

from dialogues.flows.format import Slot
from dialogues.flows.message import Message
from dialogues.flows.values import find

WEDNESDAY = date(2027, 1, 6)
SIZES = {"type": "choice", "choices": {"Small": ["little"], "Large": [], "Extra large": ["XL"]}}
ORDER = {"type": "pattern", "pattern": r"#?(\d{4,})"}


def products(text):
    return [name for name in ("Pipit", "Pipit rack") if "pipit" in text.lower()]


@pytest.mark.parametrize(
    ("slot", "text", "expected"),
    [
        ("number", "twenty five please", 25),
        ("number", "-2.5", -2.5),
        ("number", "1,200", 1200),
        ("number", "1.234", 1.234),
        ("number", "2 or 3", None),
        ("number", "3, not 2", 3),
        ({"type": "number", "max": 10}, "11", None),
        ("amount", "send $1,200.50 by 5 May", 1200.5),
        ("amount", "12,50 €", 12.5),
        ("amount", "fifty pounds", 50),
        ("amount", "-$5", None),
        ("amount", "5k", None),
        ("amount", "free", None),
        ("date", "next Tuesday", "2027-01-12"),
        ("date", "Friday next week", "2027-01-15"),
        ("date", "tomorrow morning", "2027-01-07"),
        ("date", "the day after tomorrow", "2027-01-08"),
        ("date", "in two weeks", "2027-01-20"),
        ("date", "the fifth of March", "2027-03-05"),
        ("date", "on the 2nd", "2027-02-02"),
        ("date", "13/02/2027", "2027-02-13"),
        ("date", "02/13/2027", "2027-02-13"),
        ("date", "2027-02-03", "2027-02-03"),
        ("date", "not Monday, Tuesday", "2027-01-12"),
        ("date", "01/02/2027", None),
        ("date", "31 February", None),
        ("date", "yesterday", None),
        ("date", "next week", None),
        ("date", "I may be out", None),
        ("date", "I can't do Tuesday", None),
        ("date", "Tuesday doesn't work", None),
        ("date", "any day but Friday", None),
        ("date", "any day except Friday", None),
        ("date", "after Friday", None),
        ("date", "a week on Tuesday", None),
        ("date", "the Tuesday after next", None),
        ("date", "Monday 5 March", None),
        ("date", "my first bike", None),
        ("date", "Friday 5 March", "2027-03-05"),
        ("date", "first thing tomorrow", "2027-01-07"),
        ("date", "I can't do Monday but Tuesday is fine", "2027-01-12"),
        ("date", "no make it Tuesday after lunch", "2027-01-12"),
        ("date", "Thursday instead of Tuesday", "2027-01-07"),
        ({"type": "date", "when": "past"}, "it hasn't worked since Monday", "2027-01-04"),
        ("number", "two and a half", None),
        ("number", "2 dozen", None),
        ("number", "the blue one", None),
        ("number", "just the one", 1),
        ("amount", "$5 million", None),
        ("amount", "ten pounds fifty", None),
        ("amount", "50 cents", None),
        ("amount", "20%", None),
        (ORDER, "can't find it, I ordered in 2026", None),
        ({"type": "date", "when": "past"}, "on Friday", "2027-01-01"),
        ("email", "it's Ada.L+x@Example.com.", "Ada.L+x@example.com"),
        ("email", "ada@example", None),
        ("phone", "ring +44 20 7946 0958", "+442079460958"),
        ({"type": "phone", "region": "GB"}, "020 7946 0958", "+442079460958"),
        ("phone", "12", None),
        (ORDER, "order #10042.", "10042"),
        (ORDER, "I paid £1500 on 12/03/2026, from 12345@example.com", None),
        (SIZES, "extra large I think", "Extra large"),
        (SIZES, "the little one", "Small"),
        (SIZES, "the second one", "Large"),
        (SIZES, "1", "Small"),
        (SIZES, "not small", None),
        (SIZES, "small or large", None),
        ("yes_no", "yeah, go on", True),
        ("yes_no", "it didn't", False),
        ("yes_no", "no idea", None),
        ("yes_no", "ok, it still won't start", None),
        ("product", "Pipit", "Pipit"),
        ("product", "my pipit thing", None),
        ("text", "It rattles.", "It rattles."),
    ],
)
def test_an_answer_is_read_or_refused_but_never_guessed(slot, text, expected):
    slot = Slot.model_validate({"type": slot} if isinstance(slot, str) else slot)
    found = find(slot, text, Message(text, WEDNESDAY, products=products), is_expected=True)
    assert (found and found.value) == expected


@pytest.mark.parametrize(("kind", "text"), [("date", "return the bike I got on Monday"), ("amount", "order 1001")])
def test_a_value_that_was_not_asked_for_must_be_unmistakable(kind, text):
    assert find(Slot(type=kind), text, Message(text, WEDNESDAY), is_expected=False) is None


def test_a_known_name_does_not_cut_a_longer_one_short():
    bob = [{"entity": "person", "value": "Bob", "start": 3, "end": 6}]
    read = [
        find(Slot(entity="person"), text, Message(text, WEDNESDAY, entities=bob), True).value
        for text in ("to Bob please", "to Bob Smith")
    ]
    assert read == ["Bob", "to Bob Smith"]
