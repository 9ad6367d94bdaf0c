"""Finds the faults that only a whole flow shows: unreachable steps, endless loops and missing slots."""

import json
from collections.abc import Callable, Iterable
from graphlib import CycleError, TopologicalSorter

from dialogues.flows.errors import BadYaml
from dialogues.flows.format import Flow, Step
from dialogues.flows.templates import CUSTOMER, roots_in, tested_by


def check(flow: Flow) -> None:
    steps = flow.steps
    reached = _following(steps, [0])
    for at, step in enumerate(steps):
        if at not in reached:
            raise BadYaml(step.line, "Unreachable step: nothing leads here. Remove it, or give it an id and go to it.")
    _check_slots(flow)
    _check_loops(steps)


def _check_slots(flow: Flow) -> None:
    steps = flow.steps
    kept = {name for step in steps for name in step.options.keep}
    for at, step in enumerate(steps):
        written = [step.text, step.options.confirm or "", json.dumps([step.values, step.options.body])]
        asked = step.names if step.kind == "ask" else []
        tested = tested_by(step.names) if step.kind == "if" else set()
        shown = roots_in(" ".join(written))
        questions = roots_in(" ".join(flow.slots[name].ask or "" for name in asked if name in flow.slots))
        for name in sorted({*asked, *tested, *shown, *questions, *step.values} - {*flow.slots, *kept, CUSTOMER}):
            raise BadYaml(step.line, f"Missing slot '{name}'. Add it under 'slots:'.")
        for name in asked:
            if name not in flow.slots or not flow.slots[name].is_asked:
                raise BadYaml(step.line, f"The slot '{name}' needs an 'ask:' with its question.")
        for name in sorted(shown & {*kept, *(name for name, slot in flow.slots.items() if slot.is_asked)}):
            if at not in _following(steps, (to for step in steps if _fills(step, name) for to in step.exits.values())):
                raise BadYaml(step.line, f"Missing slot '{name}': no earlier step asks for it or sets it.")


def _fills(step: Step, name: str) -> bool:
    is_open_ended = step.kind == "action" or step.options.validator is not None
    return is_open_ended or name in (*step.names, *step.values, *step.options.keep)


def _check_loops(steps: list[Step]) -> None:
    # An `ask` waits only for an empty slot, so a loop through one must also empty it.
    asked = {name for step in steps if step.kind == "ask" for name in step.names}

    def may_empty(step: Step) -> bool:
        return step.kind == "action" or any(value is None and name in asked for name, value in step.values.items())

    breakers: list[Callable[[Step], bool]] = [lambda step: step.kind == "ask", may_empty]
    for breaks in breakers:
        graph = {at: step.exits.values() for at, step in enumerate(steps) if not (step.always_waits or breaks(step))}
        try:
            TopologicalSorter[int | None](graph).prepare()
        except CycleError as error:
            lines = sorted({steps[at].line for at in error.args[1]})
            advice = "Put a 'choose' in it, or 'clear' a slot and ask for it again."
            raise BadYaml(lines[-1], f"Endless loop: from line {lines[0]} to here, nothing waits. {advice}") from None
    ends = {at for at, step in enumerate(steps) if not step.exits or None in step.exits.values()}
    for at in reversed(range(len(steps))):
        if not ends & _following(steps, [at]):
            raise BadYaml(steps[at].line, "Endless loop: no answer leads from here to an end.")


def _following(steps: list[Step], starts: Iterable[int | None]) -> set[int]:
    seen, waiting = set(), list(starts)
    while waiting:
        if (at := waiting.pop()) is not None and at not in seen:
            seen.add(at)
            waiting += steps[at].exits.values()
    return seen
