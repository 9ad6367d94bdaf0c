"""The flows pages: the list with its connections, and the editor with its graph."""

from fastapi import APIRouter, Response

from bot.services import Services
from bot.web.access import STAFF_ONLY, App, Staff
from bot.web.api.flows import Name, Source, live_flow
from bot.web.console.flow_graph import BOX_HEIGHT, BOX_WIDTH, lay_out
from bot.web.console.pages import ConsoleRoute, render, render_with_navigation
from dialogues.flows.errors import BadYaml
from dialogues.flows.format import Flow
from dialogues.flows.reading import read_flow

router = APIRouter(prefix="/flows", route_class=ConsoleRoute, dependencies=[STAFF_ONLY])
FIRST_DRAFT = """\
title: Call me back
examples:
  - I'd like a call back
  - can you ring me tomorrow
  - book a phone call
slots:
  day:
    type: date
    ask: Which day suits you?
  phone:
    type: phone
    ask: Which number should we call?
steps:
  - ask: [day, phone]
  - choose: Shall we call {phone} on {day}?
    answers:
      Yes:
        - hand_off: the customer wants a call
      No:
        - say: All right, no call.
"""


@router.get("")
def flows_page(app: App, staff: Staff) -> Response:
    flows, connections = app.flows.store.live().flows, app.flows.connections.addresses()
    lacks = {name: _lacks(app, each.flow, connections) for name, each in flows.items()}
    return render_with_navigation("flows.html", app, staff, flows=flows, lacks=lacks, connections=connections)


@router.get("/new")
def new_flow_page(app: App, staff: Staff) -> Response:
    taken = list(app.flows.store.live().flows)
    return render_with_navigation("flow.html", app, staff, name="", source=FIRST_DRAFT, taken=taken)


@router.get("/edit/{name}")
def flow_page(name: Name, app: App, staff: Staff) -> Response:
    return render_with_navigation("flow.html", app, staff, name=name, source=live_flow(app, name).source, taken=[])


@router.post("/graph")
def draw(body: Source, app: App) -> Response:
    """Checks a draft, and changes nothing."""
    try:
        flow = read_flow(body.source)
    except BadYaml as error:
        return render("_flow_graph.html", 422, error=error)
    lacks = _lacks(app, flow, app.flows.connections.addresses())
    return render("_flow_graph.html", graph=lay_out(flow), lacks=lacks, width=BOX_WIDTH, height=BOX_HEIGHT)


def _lacks(app: Services, flow: Flow, connections: dict[str, str]) -> list[str]:
    """What the flow needs that is not set up, and so will send its customers to a person."""
    wanted = sorted({step.options.connection for step in flow.steps if step.options.connection} - connections.keys())
    has_actions = any(
        step.options.validator or (step.kind == "action" and not step.text.startswith("utter_")) for step in flow.steps
    )
    lacks = [f"No connection is named {name}." for name in wanted]
    return lacks + (["DESKHAND_ACTION_URL is not set."] if has_actions and not app.settings.action_url else [])
