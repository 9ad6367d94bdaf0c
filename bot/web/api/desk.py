"""Staff: opening hours, modes, saved replies, alerts, mail, and being available."""

import uuid
from typing import Annotated

from fastapi import APIRouter, Path, Request
from pydantic import BaseModel

from bot.desk.hours import OpeningHours
from bot.desk.mail import EmailAddress, MailServer
from bot.desk.options import Alerts, Mode, QueueRules, SavedReplies, StoredAlerts
from bot.errors import Refused
from bot.web.access import ANY_STAFF, STAFF_ONLY, Agent, App, public_url
from knowledge_base.fetching import web_address

ChannelName = Annotated[str, Path(pattern=r"^[a-z_]{1,32}$")]
router = APIRouter(prefix="/desk", tags=["desk"], dependencies=[ANY_STAFF])


class Availability(BaseModel):
    available: bool


class ChosenMode(BaseModel):
    mode: Mode


class Recipient(BaseModel):
    to: EmailAddress


class DeskSettings(BaseModel):
    hours: OpeningHours
    queue: QueueRules
    saved_replies: SavedReplies
    alerts: StoredAlerts
    mail: MailServer
    """Without its password."""


@router.put("/availability", status_code=204)
def set_availability(body: Availability, app: App, staff: Agent) -> None:
    app.desk.presence.set(staff, body.available)


@router.get("", dependencies=[STAFF_ONLY])
def read_desk_settings(app: App) -> DeskSettings:
    desk, mail = app.desk, app.desk.mail_server.model_copy(update={"password": ""})
    return DeskSettings(
        hours=desk.hours, queue=desk.rules, saved_replies=desk.saved_replies, alerts=desk.alerts, mail=mail
    )


@router.put("/modes/{channel}", status_code=204, dependencies=[STAFF_ONLY])
def set_channel_mode(channel: ChannelName, body: ChosenMode, app: App) -> None:
    app.desk.set_mode(channel, body.mode)


@router.put("/hours", status_code=204, dependencies=[STAFF_ONLY])
def set_opening_hours(body: OpeningHours, app: App) -> None:
    app.preferences.set("hours", body)


@router.put("/queue", status_code=204, dependencies=[STAFF_ONLY])
def set_queue_rules(body: QueueRules, app: App) -> None:
    app.preferences.set("queue", body)


@router.put("/saved-replies", status_code=204, dependencies=[STAFF_ONLY])
def set_saved_replies(body: SavedReplies, app: App) -> None:
    app.preferences.set("saved_replies", body)


@router.put("/alerts", status_code=204, dependencies=[STAFF_ONLY])
def set_alerts(body: Alerts, request: Request, app: App) -> None:
    """A new webhook address gets a new secret."""
    webhook, before = body.webhook.strip() and str(web_address(body.webhook)), app.desk.alerts
    alerts = StoredAlerts(emails=body.emails, webhook=webhook, console=public_url(request))
    if webhook == before.webhook:
        alerts.secret = before.secret
    app.preferences.set("alerts", alerts)
    app.desk.errands.retry()


@router.post("/alerts/test", status_code=204, dependencies=[STAFF_ONLY])
def test_webhook(app: App) -> None:
    if not app.desk.alerts.webhook:
        raise Refused("Save a webhook address first.")
    app.courier.call_webhook({"type": "test", "text": "This is a test from Deskhand.", "data": {}}, uuid.uuid4().hex)


@router.put("/mail", status_code=204, dependencies=[STAFF_ONLY])
def set_mail_server(body: MailServer, app: App) -> None:
    """An empty password keeps the stored one, unless it would then go somewhere else."""
    before, where = app.desk.mail_server, {"host", "port", "security", "username"}
    if not body.password and body.model_dump(include=where) == before.model_dump(include=where):
        body.password = before.password
    if body.username and not body.password:
        raise Refused("Enter the password. It is needed again whenever the server or the user name changes.")
    if body.host and not body.sender:
        raise Refused("Enter the address that e-mails are sent from.")
    app.preferences.set("mail", body)
    app.desk.errands.retry()


@router.post("/mail/test", status_code=204, dependencies=[STAFF_ONLY])
def send_test_email(body: Recipient, app: App) -> None:
    app.courier.send_mail([body.to], "A test from Deskhand", "Deskhand can send e-mail.", uuid.uuid4().hex)
