"""What the knowledge base would answer to a message. Worked out when an agent looks, so no customer waits for it."""

from dataclasses import dataclass, replace

from bot.channels.wording import plain_text
from bot.decision import Caller
from bot.reply import Source
from bot.routing import Router
from dialogues.conversations import Conversations
from dialogues.history import KEPT_UTTERANCES
from dialogues.records import Conversation, Message


@dataclass(frozen=True)
class Suggestion:
    text: str | None
    """None when there is no answer, and `sources` are then what came nearest."""
    sources: list[Source]
    is_staff_only: bool
    """Whether it draws on something that customers are not answered from."""


def suggest(router: Router, conversations: Conversations, conversation: Conversation, message: Message) -> Suggestion:
    if router.is_urgent(message.text):  # Charging steps are no answer to a charger that smells burnt.
        return Suggestion(None, [], is_staff_only=False)
    history = conversations.recent(conversation.id, KEPT_UTTERANCES, before=message.seq)
    customer = Caller(channel=conversation.channel, identity=conversation.identity)
    heard = router.hear(message.text, history, conversation.memory, replace(customer, is_staff=True))
    reply = router.knowledge.answer(heard).reply
    # Asking again as the customer covers every kind of source, whatever hides it.
    public = router.knowledge.answer(replace(heard, caller=customer)).reply.sources if reply.sources else []
    is_staff_only = any(source not in public for source in reply.sources)
    return Suggestion(plain_text(reply.text) if reply.kind == "answer" else None, reply.sources, is_staff_only)
