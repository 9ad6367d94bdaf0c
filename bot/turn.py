"""The one path that every customer message takes."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from sqlalchemy.exc import OperationalError

from bot.decision import Caller, Decision, handed_off
from bot.routing import Router
from dialogues.conversations import Conversations, Outcome
from dialogues.errors import ConversationChanged
from dialogues.history import KEPT_UTTERANCES, History
from dialogues.records import Conversation, Message
from dialogues.states import Move
from dialogues.utterance import Utterance
from knowledge_base.library import all_live

# A message that the sweep has found unanswered this often may be what keeps killing the process.
MOST_ATTEMPTS = 4
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Turns:
    conversations: Conversations
    history: History
    router: Router
    deliver: Callable[[str], None]

    def handle_pending(self, conversation_id: str) -> None:
        """Answers the conversation's pending messages in order. Safe to call at any time, from anywhere."""
        with self.history.lock(conversation_id):
            while message := self.conversations.next_pending(conversation_id):
                # An agent took over, or a cited document was deleted: look again.
                with suppress(ConversationChanged):
                    self._take_turn(self.conversations.get(conversation_id), message)

    def _take_turn(self, conversation: Conversation, message: Message) -> None:
        if conversation.state != "bot":
            self.conversations.finish_turn(conversation, message, Outcome(conversation.memory), lambda _: True)
            return
        history = self.history.get(conversation.id, conversation.version)
        if history is None:
            history = self.conversations.recent(conversation.id, KEPT_UTTERANCES)

        decision = self._decide(conversation, message, history)
        replies = decision.replies
        move = Move("hand_off", "bot", decision.handoff_reason) if decision.handoff_reason else None
        cited = [source.version for reply in replies for source in reply.sources if source.version]
        outcome = Outcome(decision.memory, [reply.model_dump() for reply in replies], move)
        self.conversations.finish_turn(conversation, message, outcome, lambda sql: all_live(sql, cited))

        said = [message.utterance, *(Utterance("bot", reply.text, reply.kind) for reply in replies)]
        self.history.put(conversation.id, conversation.version + 1, [*history, *said])
        self.deliver(conversation.id)

    def _decide(self, conversation: Conversation, message: Message, history: list[Utterance]) -> Decision:
        if message.attempts < MOST_ATTEMPTS:
            caller = Caller(conversation.id, message.seq, conversation.channel)
            try:
                return self.router.decide(message.text, history, conversation.memory, caller)
            except OperationalError:
                raise  # The database is away. The message stays pending, and the sweep comes back to it.
            except Exception:
                log.exception("Could not answer message %s of %s", message.seq, conversation.id)
        return replace(handed_off("trouble", "the bot failed"), memory=conversation.memory)
