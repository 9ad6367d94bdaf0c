"""Which slots a message fills or corrects, beyond the one that was asked for."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from dialogues.flows import cues, values
from dialogues.flows.choices import words_of
from dialogues.flows.format import Flow, Slot
from dialogues.flows.message import Message
from dialogues.flows.state import Frame, State
from dialogues.flows.store import Version

UNMISTAKABLE = ("email", "pattern", "phone")
# Any words may answer these, so they come last, and not at all in a correction.
OPEN_ENDED = ("text", "choice", "yes_no")
RANK = {kind: rank for rank, kind in enumerate(values.PARSERS)}


def named_in(flow: Flow, text: str) -> list[str]:
    """The slots that the text calls by name, as in "wrong e-mail" or "another day"."""
    words = f" {words_of(text).replace('e mail', 'email')} "
    names = {
        name: words_of(flow.called(name)).replace("e mail", "email")
        for name, slot in flow.slots.items()
        if slot.is_asked
    }

    def nicknames(name: str) -> list[str]:
        by_type = {"date": ["date", "day"], "email": ["email"], "phone": ["phone"]}
        return by_type.get(flow.slots[name].type, names[name].split()[-1:])

    whole = [name for name, called in names.items() if f" {called} " in words]
    partly = [name for name in names if any(f" {each} " in words for each in nicknames(name))]
    return whole or (partly if len(partly) == 1 else [])


def gather(flow: Flow, frame: Frame, asked: Slot | None, message: Message) -> dict[str, Any]:
    """The new values in the message. `asked` is the slot `frame.asking`, or None if the message is no answer."""
    text, found = message.text, dict[str, Any]()
    named, is_correction = named_in(flow, text), bool(cues.CORRECTION.search(text))

    def take(name: str, slot: Slot, is_expected: bool) -> None:
        nonlocal text
        if name not in found and (each := values.find(slot, text, message, is_expected)):
            found[name], text = each.value, text.replace(each.words, " ") if each.words else text

    is_about_another = is_correction and frame.asking not in named and any(_has(frame, name) for name in named)
    if asked and frame.asking and asked.type not in OPEN_ENDED and not is_about_another:
        take(frame.asking, asked, True)
    in_prose = asked is not None and asked.type == "text"
    for name, slot in sorted(flow.slots.items(), key=lambda each: (each[0] not in named, RANK[each[1].type])):
        is_clear, is_unmistakable = name in named or _is_alone(flow, slot), slot.type in UNMISTAKABLE
        if not (is_clear and _is_open(name, slot, frame)) or (asked and name == frame.asking):
            continue
        is_volunteered = not _has(frame, name) and not slot.always_ask and (is_unmistakable or not in_prose)
        if _has(frame, name) and is_correction and (name in named or not (in_prose or found)):
            take(name, slot, slot.type != "text" and (name in named or slot.type not in OPEN_ENDED))
        elif is_volunteered or (_has(frame, name) and is_unmistakable and not in_prose):
            take(name, slot, False)
    found = {name: value for name, value in found.items() if value != frame.slots.get(name)}
    if asked and frame.asking and not any(_has(frame, name) for name in found):
        take(frame.asking, asked, True)
    return found


def follow_up(state: State, text: str, live: Mapping[str, Version]) -> str | None:
    """After one order has been looked up, "and 1002?" asks for the same again."""
    for name, (flow_name, kind, _) in state.given.items() if not state.stack else ():
        flow = live[flow_name].flow if flow_name in live else None
        if kind == "pattern" and flow and name in flow.slots and not any(step.is_change for step in flow.steps):
            found = values.find(flow.slots[name], text, Message(text, date.min), is_expected=False)
            if found and cues.FOLLOW_UP.match(text.replace(found.words, " ")):
                return flow_name
    return None


def _has(frame: Frame, name: str) -> bool:
    return frame.slots.get(name) is not None


def _is_open(name: str, slot: Slot, frame: Frame) -> bool:
    return slot.is_asked and slot.type != "yes_no" and name not in frame.locked


def _is_alone(flow: Flow, slot: Slot) -> bool:
    """With two dates in a flow, a date alone says nothing of which it is."""
    rivals = [
        each for each in flow.slots.values() if each.is_asked and (each.type, each.pattern) == (slot.type, slot.pattern)
    ]
    return slot.type in OPEN_ENDED or len(rivals) == 1
