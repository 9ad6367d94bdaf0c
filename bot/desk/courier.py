"""Runs the errands: alerts to staff, and replies by e-mail to customers who have gone."""

import base64
import hmac
import json
import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bot.channels.wording import plain_text
from bot.desk import mail
from bot.desk.desk import Desk
from bot.desk.mail import MailFailed
from bot.errors import Refused
from bot.settings import Settings
from dialogues.conversations import Conversations
from dialogues.records import Conversation, Message
from dialogues.states import HANDOFF_KINDS
from dialogues.writing import ALERT_MAIL, FOLLOW_UP
from knowledge_base.errors import KnowledgeError
from knowledge_base.fetching import Fetcher

WEBHOOK_SECONDS, LARGEST_ANSWER = 10, 2**20
FOOTER = (
    "You are getting this because this address was given in our chat. To go on, open the chat on our site again. "
    "If that was not you, you can ignore this message."
)
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Courier:
    desk: Desk
    conversations: Conversations
    settings: Settings

    def run(self, errand_id: str) -> None:
        if not (errand := self.desk.errands.claim(errand_id)):
            return
        conversation = self.conversations.get(errand.conversation_id)
        try:
            if errand.kind == FOLLOW_UP:
                self._follow_up(conversation, errand.id)
            elif conversation.in_queue:
                self._alert(conversation, errand.kind, errand.id)
        except (MailFailed, Refused) as error:
            log.warning("The %s for %s was not sent: %s", errand.kind, conversation.id, error)
            self.desk.errands.fail(errand, str(error), isinstance(error, MailFailed) and error.is_final)
        else:
            self.desk.errands.finish(errand)

    def send_mail(self, to: Sequence[str], subject: str, text: str, key: str) -> None:
        """`key` makes the Message-ID, by which a mailbox can drop a repeat."""
        server = self.desk.mail_server
        headers = {"Message-ID": f"<{key}@{server.sender.rpartition('@')[2]}>", "Auto-Submitted": "auto-generated"}
        mail.send(server, mail.compose(server, to, subject, text, headers), self.settings.allow_private_addresses)

    def link_to(self, page: str) -> str:
        return (self.settings.public_url or self.desk.alerts.console).rstrip("/") + page

    def call_webhook(self, event: dict[str, Any], key: str) -> None:
        alerts, body, now = self.desk.alerts, json.dumps(event).encode(), int(time.time())
        secret = base64.b64decode(alerts.secret.removeprefix("whsec_"))
        signature = base64.b64encode(hmac.digest(secret, f"{key}.{now}.".encode() + body, "sha256")).decode()
        signed = {"webhook-id": key, "webhook-timestamp": str(now), "webhook-signature": f"v1,{signature}"}
        fetcher = Fetcher(self.settings.allow_private_addresses, seconds=WEBHOOK_SECONDS)
        try:
            headers = {"Content-Type": "application/json", **signed}
            status = fetcher.send("POST", alerts.webhook, LARGEST_ANSWER, headers, body).status
        except KnowledgeError as error:
            raise Refused(str(error)) from None
        if not 200 <= status < 300:
            raise Refused(f"The webhook answered with status {status}.")

    def _follow_up(self, conversation: Conversation, key: str) -> None:
        """Anyone can type any address, so the e-mail holds only words that staff wrote or approved."""
        if not (conversation.email and self.desk.can_follow_up(conversation)):
            return
        unseen: list[Message] = []
        for message in self.conversations.messages(conversation.id, after=conversation.seen_seq):
            if message.role == "customer":
                unseen = []
            elif message.author and (message.reply or {}).get("route") != "flow":  # A flow repeats what it was told.
                unseen.append(message)
        if unseen:
            texts = [plain_text(each.text) if each.reply else each.text for each in unseen]
            subject = f"A reply from {self.desk.mail_server.sender_name or 'our team'}"
            self.send_mail([conversation.email], subject, "\n\n".join([*texts, f"-- \n{FOOTER}"]), key)
            self.desk.customers.mark_seen(conversation.id, unseen[-1].seq)

    def _alert(self, conversation: Conversation, kind: str, key: str) -> None:
        """Has none of the customer's words, which could carry markup or personal details elsewhere."""
        alerts = self.desk.alerts
        url = self.link_to(f"/console/conversations/{conversation.id}")
        headline = "Urgent: a customer is waiting" if conversation.urgent else "A customer is waiting"
        why = HANDOFF_KINDS.get(conversation.reason_kind or "", "Returned to the queue")
        if kind == ALERT_MAIL:
            if alerts.emails:
                self.send_mail(alerts.emails, headline, f"{why} ({conversation.channel}).\n\n{url}", key)
        elif alerts.webhook:
            about = {"id": conversation.id, "channel": conversation.channel, "url": url}
            about_queue = {"reason": conversation.reason_kind, "urgent": conversation.urgent}
            event = {"type": "conversation.waiting", "text": f"{headline}. {why}: {url}", "data": about | about_queue}
            self.call_webhook(event, key)
