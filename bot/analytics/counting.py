"""Counts the conversations that began in a span of time."""

import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, select

from dialogues.tables import conversations, messages, transitions

IDLE_SECONDS = 30 * 60
"""A customer who has been silent for this long has left."""
OUTCOMES = {
    "confirmed": "Confirmed resolved",
    "left": "Left without saying",
    "unhelped": "Not helped",
    "person": "Went to a person",
    "open": "Still talking",
}
SOURCE_SEPARATOR = "\n"

Tallies = defaultdict[str, Counter[str]]
"""By subject, how often each value came up. Keys are text, so that it is the same after a trip through JSON."""


def count(connection: Connection, starts_at: float, ends_at: float) -> Tallies:
    tallies: Tallies = defaultdict(Counter)
    began = (conversations.c.created_at >= starts_at) & (conversations.c.created_at < ends_at)
    moves = connection.execute(select(transitions).join(conversations).where(began).order_by(transitions.c.id)).all()
    _count_handoffs(moves, tallies)
    with_a_person = {move.conversation_id for move in moves if move.state in ("waiting", "agent")}
    reopened = {move.conversation_id for move in moves if move.event == "reopen"}
    said = defaultdict(list)
    query = select(*messages.c["conversation_id", "role", "reply", "thumb", "created_at"]).join(conversations)
    for message in connection.execute(query.where(began).order_by(messages.c.seq)):
        said[message.conversation_id].append(message)
        if message.reply and message.reply["kind"] == "answer":
            _count_sources(message, tallies)
    for conversation in connection.execute(select(*conversations.c["id", "state", "rating", "confirmed"]).where(began)):
        if transcript := said[conversation.id]:
            outcome = _outcome(conversation, transcript, conversation.id in reopened)
            tallies["outcomes"]["person" if conversation.id in with_a_person else outcome] += 1
            tallies["messages"].update(message.role for message in transcript)
            if conversation.rating:
                tallies["ratings"][str(conversation.rating)] += 1
    return tallies


def _count_handoffs(moves: Sequence[Row[*tuple[Any, ...]]], tallies: Tallies) -> None:
    """A customer who kept their place, and is passed on again, is still in the same wait."""
    previous: dict[str, str] = {}
    for move in moves:
        if move.event == "hand_off" and previous.get(move.conversation_id) != "keep_place":
            tallies["handoffs"][move.kind] += 1
            if move.answered_at:
                tallies["waits"][str(round(move.answered_at - move.created_at))] += 1
        previous[move.conversation_id] = move.event


def _count_sources(answer: Row[*tuple[Any, ...]], tallies: Tallies) -> None:
    sources = {f"{source['document']}{SOURCE_SEPARATOR}{source['title']}" for source in answer.reply.get("sources", ())}
    tallies["used"].update(sources)
    if answer.thumb:
        tallies["up" if answer.thumb > 0 else "down"].update(sources)


def _outcome(conversation: Row[*tuple[Any, ...]], transcript: list[Row[*tuple[Any, ...]]], was_reopened: bool) -> str:
    """Of one that the bot had alone. The customer's plainest word decides, and silence never counts as success."""
    if conversation.confirmed is not None:
        return "confirmed" if conversation.confirmed else "unhelped"
    rated_earlier = was_reopened and conversation.state != "resolved"
    if conversation.rating not in (None, 3) and not rated_earlier:
        return "confirmed" if conversation.rating > 3 else "unhelped"
    last = next((each for each in reversed(transcript) if each.reply and each.reply["kind"] != "chat"), None)
    if conversation.state != "resolved" and time.time() - transcript[-1].created_at < IDLE_SECONDS:
        return "open"
    if last and (last.reply["kind"] == "decline" or last.thumb == -1):
        return "unhelped"
    return "confirmed" if last and last.thumb and last.reply["kind"] != "clarify" else "left"
