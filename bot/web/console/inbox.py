"""The inbox: the queues on one side, and the open conversation on the other."""

from functools import partial
from typing import Any

from fastapi import APIRouter, Response

from bot.reply import Reply
from bot.services import Services
from bot.web.access import STAFF_ONLY, App, Id, Staff
from bot.web.api.fields import Position
from bot.web.console.pages import ConsoleRoute, PageNumber, paged, render, render_with_navigation
from dialogues.states import TRANSITIONS, Event, State

BUTTONS: dict[Event, str] = {"take_over": "Take over", "hand_back": "Hand back to bot", "resolve": "Resolve"}
router = APIRouter(route_class=ConsoleRoute, dependencies=[STAFF_ONLY])


@router.get("/inbox")
def inbox_page(app: App, staff: Staff, state: State = "waiting", page: PageNumber = 1) -> Response:
    return render_with_navigation("inbox.html", app, staff, **_queue(app, state, page, selected=""))


@router.get("/inbox/queue")
def queue(app: App, state: State, page: PageNumber = 1, selected: str = "") -> Response:
    return render("_queue.html", **_queue(app, state, page, selected))


@router.get("/inbox/waiting")
def waiting_count(app: App) -> Response:
    return render("_waiting.html", waiting=app.inbox.needing_a_person())


@router.get("/conversations/{conversation_id}")
def conversation_page(
    conversation_id: Id, app: App, staff: Staff, state: State | None = None, page: PageNumber = 1
) -> Response:
    """`state` and `page` choose the queue beside it."""
    conversation = _conversation(app, conversation_id, after=0)
    beside = _queue(app, state or conversation["ticket"].state, page, conversation_id)
    return render_with_navigation("conversation.html", app, staff, **conversation, **beside)


@router.get("/conversations/{conversation_id}/news")
def conversation_news(conversation_id: Id, app: App, after: Position = 0) -> Response:
    return render("_news.html", **_conversation(app, conversation_id, after))


def _queue(app: Services, state: State, page: int, selected: str) -> dict[str, Any]:
    tickets = paged(partial(app.inbox.page, state), page)
    return {"state": state, "tickets": tickets, "selected": selected}


def _conversation(app: Services, conversation_id: str, after: int) -> dict[str, Any]:
    ticket = app.inbox.get(conversation_id)
    messages = app.conversations.messages(conversation_id, after)
    return {
        "ticket": ticket,
        "buttons": {event: label for event, label in BUTTONS.items() if ticket.state in TRANSITIONS[event][0]},
        "messages": [(each, each.reply and Reply.model_validate(each.reply)) for each in messages],
    }
