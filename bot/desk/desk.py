"""The desk's settings and people, as the turn, the widget and the console need them."""

import time

from sqlalchemy import Engine

from bot.desk import outlook
from bot.desk.hours import OpeningHours
from bot.desk.mail import MailServer
from bot.desk.options import DEFAULT_MODES, ChannelMode, Mode, QueueRules, SavedReplies, StoredAlerts
from bot.desk.outlook import Outlook
from bot.desk.presence import Presence
from bot.preferences import Preferences
from dialogues.customers import Customers
from dialogues.errands import Errands
from dialogues.events import Events
from dialogues.handoff import Inbox
from dialogues.margin import Margin
from dialogues.records import Conversation

# Waits older than this say little about the next one.
RECENT_SECONDS = 3 * 3600


class Desk:
    def __init__(self, engine: Engine, preferences: Preferences, events: Events) -> None:
        self._preferences, self.events = preferences, events
        self.inbox, self.customers, self.margin = Inbox(engine), Customers(engine), Margin(engine)
        self.errands, self.presence = Errands(engine), Presence(engine)

    @property
    def hours(self) -> OpeningHours:
        return self._preferences.get("hours", OpeningHours)

    @property
    def mail_server(self) -> MailServer:
        return self._preferences.get("mail", MailServer)

    @property
    def alerts(self) -> StoredAlerts:
        return self._preferences.get("alerts", StoredAlerts)

    @property
    def rules(self) -> QueueRules:
        return self._preferences.get("queue", QueueRules)

    @property
    def saved_replies(self) -> SavedReplies:
        return self._preferences.get("saved_replies", SavedReplies)

    def mode(self, channel: str) -> Mode:
        return self._preferences.get(f"mode/{channel}", ChannelMode).mode or DEFAULT_MODES.get(channel, "live")

    def set_mode(self, channel: str, mode: Mode) -> None:
        self._preferences.set(f"mode/{channel}", ChannelMode(mode=mode))

    def can_follow_up(self, conversation: Conversation) -> bool:
        return conversation.channel != "email" and not conversation.blocked and self.mail_server.is_set_up

    def outlook(self, conversation: Conversation) -> Outlook:
        hours, now = self.hours, time.time()
        if not hours.is_open(now):
            text = outlook.when_closed(hours.next_opening(now))
        elif self.presence.available():
            ahead = self.inbox.ahead_of(conversation.queued_at, conversation.urgent)
            text = outlook.when_staffed(ahead, self.inbox.recent_waits(now - RECENT_SECONDS))
        else:
            text = outlook.NOBODY_THERE
        return Outlook(text, self.can_follow_up(conversation), self.mode(conversation.channel) == "live")

    def release(self, agent: str, actor: str) -> None:
        """Returns the conversations of someone who has lost their access to the queue."""
        self.presence.set(agent, available=False)
        self.announce(self.inbox.release_all(agent, actor))

    def return_unanswered(self) -> None:
        self.announce(self.inbox.release_unanswered(self.rules.return_minutes * 60))

    def announce(self, conversation_ids: list[str]) -> None:
        for conversation_id in conversation_ids:
            self.events.publish(conversation_id)
