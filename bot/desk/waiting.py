"""What is said to a customer who joins the queue, or is in it."""

import re
from contextlib import suppress
from dataclasses import replace

from bot.decision import Decision
from bot.desk import outlook
from bot.desk.desk import Desk
from bot.markup import escaped
from bot.reply import Button, Reply
from dialogues.customers import checked_address
from dialogues.errors import NotAccepted
from dialogues.records import Conversation
from dialogues.states import URGENT

# An address in a longer sentence may be somebody else's.
GIVEN_ADDRESS = re.compile(
    r"(?:(?:ok|sure|yes|please|it'?s|it is|my|e-?mail|address|is|me|at|use|write to)\b[\s,:]+){0,8}"
    r"<?([^\s<>@]{1,64}@[^\s<>@]{1,189}?)>?[.!,]?(?:\s+(?:please|thanks|thank you)[.!]?)?",
    re.IGNORECASE,
)


def with_outlook(decision: Decision, desk: Desk, conversation: Conversation) -> Decision:
    """The handoff's one notice also says what wait to expect, and what the customer can do meanwhile."""
    is_urgent = conversation.urgent or (decision.handoff_reason or "").startswith(URGENT)
    ahead = desk.outlook(replace(conversation, urgent=is_urgent))
    offer = outlook.EMAIL_PROMISE if conversation.email else outlook.EMAIL_OFFER
    text = f"{decision.reply.text}\n\n{ahead.text} {offer if ahead.offers_email else ''}".strip()
    buttons = [Button(label=outlook.BACK_TO_BOT)] if ahead.offers_bot else []
    return replace(decision, reply=decision.reply.model_copy(update={"text": text, "buttons": buttons}))


def take_address(text: str, desk: Desk, conversation: Conversation) -> Reply | None:
    """Keeps an e-mail address that is the whole point of the message, and returns the acknowledgement."""
    if (given := GIVEN_ADDRESS.fullmatch(text)) and desk.can_follow_up(conversation):
        with suppress(NotAccepted):
            address = checked_address(given[1])
            desk.customers.leave_email(conversation.id, address)
            return remark(f"Thanks. If you leave, we'll send our reply to {escaped(address)}.")
    return None


def remark(text: str) -> Reply:
    return Reply(kind="chat", text=text, confidence=1, route="handoff")
