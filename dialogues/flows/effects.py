"""Runs an action or an HTTP step, and applies what comes back."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote

from dialogues.flows import templates
from dialogues.flows.actions import Event, Request, Response
from dialogues.flows.calls import Calls
from dialogues.flows.errors import StepFailed
from dialogues.flows.format import Step
from dialogues.flows.session import Session, Stop

MOST_CALLS = 10
ENDINGS = ("restart", "session_started", "session_ended")
TRIAL = "Here the flow would call {call}. Nothing is called in a trial."


class Abandon(Exception):
    """An action has ended the flow."""


def run_http(session: Session, step: Step) -> list[str]:
    """Returns the slots that it set."""
    with _calling(session, step.text, step.is_change) as (calls, cause):
        kept = calls.http(step, session.values, cause)
    session.frame.slots.update(kept)
    return list(kept)


def run_action(
    session: Session, name: str, is_change: bool = False, form: Step | None = None, candidates: Sequence[str] = ()
) -> dict[str, Any]:
    """Returns the slots that it set, `requested_slot` among them if it chose the next question."""
    if name.startswith("utter_"):
        _utter(session, Response(response=name))
        return {}
    form_name = (form.options.validator or "").removeprefix("validate_") if form else None
    slots = {**session.slots, "requested_slot": session.frame.asking}
    request = Request(name, session.message, slots, _domain(session, form_name, form), form_name, candidates)
    with _calling(session, name, is_change) as (calls, cause):
        result = calls.action(request, cause)
    for response in result.responses:  # As in Rasa, they are filled in before the events apply.
        _utter(session, response)
    changed: dict[str, Any] = {}
    for event in sorted(result.events, key=lambda event: event.event not in ("slot", "reset_slots")):
        changed |= _apply(session, event, in_form=form is not None)
    return changed


@contextmanager
def _calling(session: Session, name: str, is_change: bool) -> Iterator[tuple[Calls, Any]]:
    if session.calls is None or (is_change and not session.may_change):
        session.say(TRIAL, call=name)
        raise Abandon
    frame, session.calls_made = session.frame, session.calls_made + 1
    if session.calls_made > MOST_CALLS:
        raise StepFailed(f"the flow made more than {MOST_CALLS} calls in one turn")
    # A change is named by what it is, not by the message, so a second "yes" to a lost reply cannot repeat it.
    cause = [frame.began, frame.changes, frame.slots] if is_change else [session.message.seq, frame.slots]
    try:
        yield session.calls, [*cause, frame.step, 0 if is_change else session.calls_made]
    except StepFailed as error:
        advice = "; check whether the change was made" if is_change else ""
        raise StepFailed(f"{name} failed: {error}{advice}") from None


def _domain(session: Session, form_name: str | None, form: Step | None) -> dict[str, Any]:
    domain, flow = session.domain, session.flow
    return {
        "slots": {name: {"type": "any", "mappings": []} for name in flow.slots} | domain.slots,
        "forms": domain.forms | ({form_name: {"required_slots": form.names}} if form and form_name else {}),
        "responses": domain.responses | {name: [{"text": text}] for name, text in flow.responses.items()},
    }


def _utter(session: Session, response: Response) -> None:
    extras, named = response.model_extra or {}, Response()
    if name := response.response:
        own = session.flow.responses.get(name)
        variant = {"text": own} if own else session.domain.response(name, session.slots)
        if variant is None:
            raise StepFailed(f"no response is named '{name[:100]}'")
        named = Response.model_validate(variant)
    if response.text:
        session.said.append(response.text)
    elif named.text:
        session.said.append(session.worded(named.text, **extras))
    if image := response.image or named.image:
        session.said.append(f"[Picture]({quote(image, safe='%/:?#@!$&+,;=~')})")
    for button in named.buttons or ():
        session.buttons[templates.plain(button.title, session.values | extras)] = button.payload or ""
    session.buttons |= {button.title.strip(): button.payload or "" for button in response.buttons or ()}


def _apply(session: Session, event: Event, in_form: bool) -> dict[str, Any]:
    if event.event == "slot" and event.name:
        if event.name != "requested_slot":
            session.put(event.name, event.value)
        return {event.name: event.value}
    if event.event in ("reset_slots", *ENDINGS):
        session.frame.slots, session.state.kept, session.state.given = {}, {}, {}
    if event.event in ENDINGS or (in_form and event.event == "active_loop" and event.name is None):
        raise Abandon
    if event.event == "pause":
        session.handoff = "an action asked for a person"
        raise Stop
    if event.event == "followup" and event.name and event.name != "action_listen":
        if event.name in session.domain.forms:
            raise StepFailed(f"an action asked for the form '{event.name}', which only a flow can start")
        return run_action(session, event.name)
    return {}
