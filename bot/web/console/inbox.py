"""The inbox: the queues on one side, the open conversation in the middle, and the customer on the other."""

from functools import partial
from typing import Annotated, Any, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from bot.channels.wording import plain_text
from bot.desk.outlook import BACK_TO_BOT
from bot.phrases import PERSON_BUTTON
from bot.reply import Reply
from bot.services import Services
from bot.web.access import ANY_STAFF, Agent, App, Id
from bot.web.console.pages import ConsoleRoute, paged, render, render_with_navigation
from dialogues.records import Conversation
from dialogues.states import TRANSITIONS, Event, State

BUTTONS: dict[Event, str] = {"take_over": "Take over", "hand_back": "Hand back to bot", "resolve": "Resolve"}
SHOWN_MESSAGES = 100
router = APIRouter(route_class=ConsoleRoute, dependencies=[ANY_STAFF])


class View(BaseModel):
    """Which list is shown, and how much of the conversation beside it."""

    state: State | Literal["mine"] | None = None
    q: str = Field("", max_length=200)
    page: int = Field(1, ge=1, le=1_000_000)
    selected: str = ""
    whole: bool = False


Viewed = Annotated[View, Query()]


@router.get("/inbox")
def inbox_page(app: App, staff: Agent, view: Viewed) -> Response:
    return render_with_navigation("inbox.html", app, staff, **_queue(app, staff, view))


@router.get("/inbox/queue")
def queue(app: App, staff: Agent, view: Viewed) -> Response:
    return render("_queue.html", **_queue(app, staff, view))


@router.get("/inbox/waiting")
def waiting_count(app: App, staff: Agent) -> Response:
    """Every console page asks for this, so it also tells who is at the desk."""
    arrival = app.inbox.latest_arrival(staff) if app.desk.presence.seen(staff) else 0
    return render("_waiting.html", waiting=app.inbox.needing_a_person(), arrival=arrival)


@router.get("/conversations/{conversation_id}")
def conversation_page(conversation_id: Id, app: App, staff: Agent, view: Viewed) -> Response:
    shown = _conversation(app, conversation_id, view.whole)
    chat: Conversation = shown["chat"]
    view.selected, view.state = chat.id, view.state or ("waiting" if chat.in_queue else chat.state)
    saved = app.desk.saved_replies.replies
    return render_with_navigation("conversation.html", app, staff, **shown, **_queue(app, staff, view), saved=saved)


@router.get("/conversations/{conversation_id}/news")
def conversation_news(conversation_id: Id, app: App, staff: Agent, view: Viewed) -> Response:
    return render("_news.html", staff=staff, **_conversation(app, conversation_id, view.whole))


def _queue(app: Services, staff: str, view: View) -> dict[str, Any]:
    state, words = view.state or "waiting", view.q.strip()
    if words:
        fetch = partial(app.inbox.search, words)
    elif state == "mine":
        fetch = partial(app.inbox.page, "agent", assignee=staff)
    else:
        fetch = partial(app.inbox.page, state)
    return {
        "state": state,
        "words": words,
        "listed": urlencode({"q": words} if words else {"state": state}),
        "tickets": paged(fetch, view.page),
        "counts": app.inbox.counts(staff),
        "selected": view.selected,
        "available": app.desk.presence.seen(staff),
    }


def _conversation(app: Services, conversation_id: str, whole: bool) -> dict[str, Any]:
    chat, margin = app.conversations.get(conversation_id), app.desk.margin
    hidden = 0 if whole else max(0, chat.last_seq - SHOWN_MESSAGES)
    messages = app.conversations.messages(chat.id, after=hidden)
    since = messages[0].created_at if hidden else 0
    entries: list[tuple[str, Any]] = [("message", each) for each in messages]
    for kind, rows in (("note", margin.notes(chat.id)), ("move", margin.moves(chat.id))):
        entries += [(kind, row) for row in rows if row.created_at >= since]
    drafts = {seq: [*map(Reply.model_validate, row.replies)] for seq, row in margin.drafts(chat.id).items()}
    mode = app.desk.mode(chat.channel)
    asked = [each for each in messages if each.role == "customer" and each.text not in ("", PERSON_BUTTON, BACK_TO_BOT)]
    answered = max((each.seq for each in messages if each.author), default=0)
    needs_reply = asked and asked[-1].seq > answered and (chat.in_queue or chat.state == "agent") and not drafts
    return {
        "chat": chat,
        "mode": mode,
        "buttons": {event: label for event, label in BUTTONS.items() if chat.state in TRANSITIONS[event][0]},
        "hidden": hidden,
        "entries": sorted(entries, key=lambda entry: entry[1].created_at),
        "replies": {each.seq: Reply.model_validate(each.reply) for each in messages if each.reply},
        "drafts": drafts,
        "plain_text": plain_text,
        "suggestable": [] if mode == "people" else [each.seq for each in asked],
        "to_suggest": asked[-1].seq if needs_reply and mode != "people" else "",
        "undelivered": app.channels.outbox.undelivered(chat.id),
        "failing": app.desk.errands.failing(chat.id),
        "collected": app.flows.details(chat.memory),
        "others": app.inbox.others_of(chat.customer, chat.id),
        "team": [account.email for account in app.accounts.active()],
        "at_desk": app.desk.presence.available(),
    }
