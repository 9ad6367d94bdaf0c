"""The one path that every customer message takes."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from bot import metrics
from bot.decision import Caller, Decision, handed_off
from bot.desk.desk import Desk
from bot.desk.options import Mode
from bot.desk.outlook import BACK_TO_BOT, PLACE_KEPT
from bot.desk.waiting import remark, take_address, with_outlook
from bot.reply import Reply
from bot.routing import HANDOFF_INTENTS, Router
from dialogues.conversations import Conversations, Outcome
from dialogues.errors import ConversationChanged
from dialogues.history import KEPT_UTTERANCES, History
from dialogues.outages import OUTAGES
from dialogues.records import Conversation, Message
from dialogues.states import REVIEW, Move
from dialogues.utterance import Utterance
from knowledge_base.library import all_live

# A message whose turn the recovery has begun this often may be what keeps killing the process.
MOST_ATTEMPTS = 4
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Turns:
    conversations: Conversations
    history: History
    router: Router
    deliver: Callable[[str], None]
    desk: Desk

    def handle_pending(self, conversation_id: str, on_attempt: Callable[[str, int], None] | None = None) -> None:
        """Answers the conversation's pending messages in order. Safe to call at any time, from anywhere."""
        with self.history.lock(conversation_id):
            while message := self.conversations.next_pending(conversation_id):
                if on_attempt:
                    on_attempt(conversation_id, message.seq)
                conversation = self.conversations.get(conversation_id)
                # An agent took over, the mode was switched, or a cited document was deleted: look again.
                with (
                    suppress(ConversationChanged),
                    metrics.turn(conversation_id, message.seq, conversation.channel) as said,
                ):
                    said += self._take_turn(conversation, message)

    def approve(self, conversation_id: str, seq: int, author: str) -> None:
        """Sends the draft for that message. A flow's step was only a trial, so it is now taken for real."""
        with self.history.lock(conversation_id):
            conversation = self.conversations.get(conversation_id)
            if not (draft := self.desk.margin.drafts(conversation_id).get(seq)):
                raise ConversationChanged("That draft has already been sent or discarded.")
            first, *rest = map(Reply.model_validate, draft.replies)
            cited = [source for reply in (first, *rest) for source in reply.sources if source.version]
            if any(self.router.knowledge.blocks.forbid(source.title, source.quote) for source in cited):
                raise ConversationChanged("The draft quotes a passage that has since been blocked. Reply yourself.")
            memory = {key: value for key, value in (conversation.memory | draft.memory).items() if value is not None}
            decision = Decision(first, memory, afterwards=next(iter(rest), None))
            message = self.conversations.messages(conversation_id, after=seq - 1)[0]
            history = self.conversations.recent(conversation_id, KEPT_UTTERANCES, before=seq)
            if first.route == "flow":
                decision = self._decide(conversation, message, history)
            elif unversioned := [source for source in first.sources if not source.version]:
                # An FAQ entry, a product or a notice has no version to check, so the bot is asked again.
                fresh = self._decide(conversation, message, history, is_trial=True).reply.sources
                if any(source not in fresh for source in unversioned):
                    raise ConversationChanged("The draft's source has since changed or been withdrawn. Reply yourself.")
            outcome = self._spoken(decision, conversation)
            self.conversations.approve(conversation, seq, outcome, author, _still_live(decision.replies))
        self.deliver(conversation_id)

    def _take_turn(self, conversation: Conversation, message: Message) -> list[Reply]:
        mode, history = self.desk.mode(conversation.channel), None
        awaits_review = conversation.state == "waiting" and conversation.reason_kind == REVIEW
        if mode == "suggest" and (conversation.state == "bot" or awaits_review):
            outcome = self._drafted(conversation, message)
        elif conversation.state == "waiting":
            outcome = self._while_waiting(conversation, message, mode)
        elif conversation.state != "bot":
            if conversation.queued_at:  # Claimed but not yet answered, so the offer of an e-mail stands.
                take_address(message.text, self.desk, conversation)
            outcome = Outcome(conversation.memory)
        elif mode == "people":
            decision = self._handed_off(conversation, "person", "people_only", "people answer this channel")
            outcome = self._spoken(decision, conversation)
        else:
            history = self._history(conversation)
            outcome = self._spoken(self._decide(conversation, message, history), conversation)

        if self.desk.mode(conversation.channel) != mode:
            raise ConversationChanged
        replies = [Reply.model_validate(reply) for reply in outcome.replies]
        with metrics.step("saving"):
            self.conversations.finish_turn(conversation, message, outcome, _still_live(replies))
        if history is not None:
            said = [message.utterance, *(Utterance("bot", reply.text, reply.kind) for reply in replies)]
            self.history.put(conversation.id, conversation.version + 1, [*history, *said])
        if replies:
            self.deliver(conversation.id)
        else:
            self.desk.events.publish(conversation.id)
        return replies

    def _decide(
        self, conversation: Conversation, message: Message, history: list[Utterance], is_trial: bool = False
    ) -> Decision:
        if message.attachments and not message.text:
            return self._handed_off(conversation, "person", "attachment", "the customer sent a file")
        if message.text == BACK_TO_BOT and conversation.in_queue:
            return Decision(remark(PLACE_KEPT), conversation.memory)
        may_give_address = conversation.in_queue and not is_trial and not _flow_may_be_asking(history)
        if may_give_address and (thanks := take_address(message.text, self.desk, conversation)):
            return Decision(thanks, conversation.memory)
        caller = Caller(None if is_trial else conversation.id, message.seq, conversation.channel, conversation.identity)
        if message.attempts < MOST_ATTEMPTS:
            try:
                return self.router.decide(message.text, history, conversation.memory, caller)
            except OUTAGES:
                raise  # The database is away. The message stays pending, and the sweep comes back to it.
            except Exception:
                log.exception("Could not answer message %s of %s", message.seq, conversation.id)
        return self._handed_off(conversation, "trouble", "trouble", "the bot failed")

    def _spoken(self, decision: Decision, conversation: Conversation) -> Outcome:
        move = None
        if decision.handoff_reason:
            move = _to_queue(conversation, decision.handoff_reason, decision.handoff_kind)
            decision = with_outlook(decision, self.desk, conversation)
        return Outcome(decision.memory, [reply.model_dump() for reply in decision.replies], move)

    def _drafted(self, conversation: Conversation, message: Message) -> Outcome:
        """Suggest-only: the customer hears nothing, no action runs, and the bot's memory stays as it is."""
        kept = conversation.memory
        decision = self._decide(conversation, message, self._history(conversation), is_trial=True)
        if decision.handoff_reason:
            return Outcome(kept, move=_to_queue(conversation, decision.handoff_reason, decision.handoff_kind))
        if decision.reply.kind == "decline":
            return Outcome(kept, move=_to_queue(conversation, "the bot found no answer", "stuck"))
        changes = {key: decision.memory.get(key) for key in kept | decision.memory}
        draft = {
            "replies": [reply.model_dump() for reply in decision.replies],
            "memory": {key: value for key, value in changes.items() if value != kept.get(key)},
        }
        # Approving a draft must not cost a customer the place that they kept for a person.
        why = conversation.reason or "a draft needs approval", conversation.reason_kind or REVIEW
        return Outcome(kept, move=_to_queue(conversation, *why) if conversation.state == "bot" else None, draft=draft)

    def _while_waiting(self, conversation: Conversation, message: Message, mode: Mode) -> Outcome:
        """Silent, except to take an address, to go back to the bot, or to move an emergency to the front."""
        outcome = Outcome(conversation.memory)
        if thanks := take_address(message.text, self.desk, conversation):
            outcome = replace(outcome, replies=[thanks.model_dump()])
        elif message.text == BACK_TO_BOT and mode == "live":
            move = Move("keep_place", "customer", "went back to the bot")
            outcome = replace(outcome, replies=[remark(PLACE_KEPT).model_dump()], move=move)
        elif mode != "people" and not conversation.urgent and self._is_urgent(message):
            decision = self._handed_off(conversation, "urgent", "urgent", HANDOFF_INTENTS["urgent"][1])
            outcome = self._spoken(decision, conversation)
        return replace(outcome, replies=[]) if mode == "suggest" else outcome

    def _is_urgent(self, message: Message) -> bool:
        return bool(message.text) and message.attempts < MOST_ATTEMPTS and self.router.is_urgent(message.text)

    def _handed_off(self, conversation: Conversation, phrase: str, kind: str, reason: str) -> Decision:
        decision = self.router.voice.current().reworded(handed_off(phrase, reason))
        return replace(decision, memory=conversation.memory, handoff_kind=kind)

    @metrics.step("history")
    def _history(self, conversation: Conversation) -> list[Utterance]:
        history = self.history.get(conversation.id, conversation.version)
        return self.conversations.recent(conversation.id, KEPT_UTTERANCES) if history is None else history


def _to_queue(conversation: Conversation, reason: str, kind: str) -> Move:
    return Move("escalate" if conversation.state == "waiting" else "hand_off", "bot", reason, kind)


def _flow_may_be_asking(history: Sequence[Utterance]) -> bool:
    return bool(history) and history[-1].kind == "prompt"


def _still_live(replies: Sequence[Reply]) -> Callable[[Connection], bool]:
    cited = [source.version for reply in replies for source in reply.sources if source.version]
    return lambda connection: all_live(connection, cited)
