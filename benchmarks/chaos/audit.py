"""Compares what was acknowledged with what the database holds and what the channel received."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from sqlalchemy import Engine, exists, select

from benchmarks.chaos.telegram import Received
from benchmarks.chaos.traffic import Said
from bot.channels.tables import events
from bot.channels.wording import plain_text
from bot.turn import MOST_ATTEMPTS
from dialogues.conversations import PENDING, Conversations
from dialogues.records import Message
from dialogues.tables import conversations, deliveries, transitions

# A process that is killed this soon after a send may not have recorded it.
UNRECORDED_SECONDS = 2
# A change of state is timed just before it takes effect.
SLACK_SECONDS = 1


def is_settled(engine: Engine) -> bool:
    unfinished = (
        exists().where(PENDING) | exists().where(events.c.pending) | exists().where(deliveries.c.status == "queued")
    )
    with engine.connect() as connection:
        return not connection.scalar(select(unfinished))


class Audit:
    def __init__(self, engine: Engine, killed_at: Mapping[str, Sequence[float]]) -> None:
        self._engine, self._killed_at = engine, killed_at
        self.counts: Counter[str] = Counter()

    def problems(self, customer: str, said: Sequence[Said], received: Sequence[Received]) -> Iterator[str]:
        theirs = select(conversations.c.id).filter_by(customer=customer).where(conversations.c.last_seq > 0)
        with self._engine.connect() as connection:
            ids = connection.scalars(theirs).all()
            moves = select(*transitions.c["state", "created_at"]).where(transitions.c.conversation_id.in_(ids))
            changes = [*map(tuple, connection.execute(moves.order_by(transitions.c.id))), ("", math.inf)]
        spells = [(state, since, until) for (state, since), (_, until) in pairwise(changes)]
        stored = [message for each in ids for message in Conversations(self._engine).messages(each)]
        if len(ids) > 1 or [message.seq for message in stored] != list(range(1, len(stored) + 1)):
            yield "the transcript is split, or has a gap"
        yield from self._stored_once_in_order(said, stored)
        yield from self._answered_once(stored, spells)
        if customer.startswith("telegram:"):
            yield from self._delivered(stored, received)

    def _stored_once_in_order(self, said: Sequence[Said], stored: Sequence[Message]) -> Iterator[str]:
        for role in ("customer", "agent"):
            kept = [message for message in stored if message.role == role]
            texts = [message.text for message in kept]
            # One that was not acknowledged may or may not have arrived.
            expected = [each for each in said if each.role == role and (each.is_acknowledged or each.text in texts)]
            if texts != [each.text for each in expected]:
                yield f"the {role} said {[each.text for each in expected]}, but the transcript has {texts}"
                continue
            for each, message in zip(expected, kept, strict=True):
                self.counts[
                    "acknowledged" if each.is_acknowledged else "stored, but never acknowledged or retried"
                ] += 1
                if each.replies not in (None, [reply.text for reply in stored if reply.reply_to == message.seq]):
                    yield f"the reply that was returned for message {message.seq} is not the stored one"

    def _answered_once(self, stored: Sequence[Message], spells: Sequence[tuple[str, float, float]]) -> Iterator[str]:
        replies = [message for message in stored if message.role == "bot"]
        answered = [reply.reply_to or 0 for reply in replies]
        if answered != sorted(set(answered)):
            yield f"the bot's replies are to messages {answered}"
        for reply in replies:
            self.counts[f"replies: {reply.utterance.kind}"] += 1
            if any(state == "agent" and since < reply.created_at < until for state, since, until in spells):
                yield f"the bot sent message {reply.seq} while an agent had the conversation"
        for message in stored:
            if message.attempts > MOST_ATTEMPTS:
                self.counts["handed off after too many attempts"] += 1
            if message.role == "customer" and message.seq not in answered:
                self.counts["left to a person"] += 1
                # Its turn came between its arrival and the next reply.
                latest = next((each.created_at for each in replies if (each.reply_to or 0) > message.seq), math.inf)
                earliest = message.created_at - SLACK_SECONDS
                if not any(state != "bot" and since < latest and until > earliest for state, since, until in spells):
                    yield f"message {message.seq} has no reply, and no person had the conversation"

    def _delivered(self, stored: Sequence[Message], received: Sequence[Received]) -> Iterator[str]:
        owed = [plain_text(message.text) for message in stored if message.role != "customer"]
        for before, each in zip([None, *received], received, strict=False):
            if owed and owed[0] in each.text:
                self.counts["delivered to the channel"] += 1
                del owed[0]
            elif before and before.text == each.text and self._was_cut_short(before):
                self.counts["sent again after a kill between a send and its record"] += 1
            else:
                yield f"the channel got {each.text!r} twice, or out of turn"
        if owed:
            yield f"the channel never got {owed}"

    def _was_cut_short(self, sent: Received) -> bool:
        return any(abs(moment - sent.at) < UNRECORDED_SECONDS for moment in self._killed_at[sent.process])
