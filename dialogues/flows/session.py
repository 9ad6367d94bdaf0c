"""What one turn works on: the stack of flows, their slots, and what the bot is about to say."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from dialogues.flows import templates, values
from dialogues.flows.calls import Calls
from dialogues.flows.domain import Domain
from dialogues.flows.format import Flow, Slot
from dialogues.flows.message import Message
from dialogues.flows.state import Frame, State

LONGEST_DETAIL = 200


class Stop(Exception):
    """The turn is over: the flow waits for the customer, or a person takes it."""


@dataclass
class Session:
    state: State
    message: Message
    domain: Domain
    flow_of: Callable[[str], Flow]
    """By version."""
    calls: Calls | None
    """None in a trial."""
    may_change: bool
    look_up: Callable[[str], tuple[str, list[Any]] | None]
    """An answer from the shop's knowledge, and its sources."""
    escape: Callable[[str], str]

    said: list[str] = field(default_factory=list)
    buttons: dict[str, str] = field(default_factory=dict)
    sources: list[Any] = field(default_factory=list)
    handoff: str | None = None
    has_failed: bool = False
    calls_made: int = 0

    @property
    def frame(self) -> Frame:
        return self.state.stack[-1]

    @property
    def flow(self) -> Flow:
        return self.flow_of(self.frame.version)

    @property
    def slots(self) -> dict[str, Any]:
        own = {name: None for name, slot in self.flow.slots.items() if slot.is_asked or name not in self.domain.slots}
        return {**self.domain.initial, **self.state.kept, **own, **self.frame.slots}

    @property
    def values(self) -> dict[str, Any]:
        return {**self.slots, templates.CUSTOMER: self.message.customer}

    def slot(self, name: str) -> Slot:
        """A validator may ask for one that the flow does not list."""
        return self.flow.slots.get(name) or Slot.model_construct(ask_with=f"utter_ask_{name}", entity=name)

    def put(self, name: str, value: Any) -> None:
        slot = self.flow.slots.get(name)
        is_own = name == self.frame.asking or (slot and (slot.is_asked or name not in self.domain.slots))
        (self.frame.slots if is_own or name in self.frame.slots else self.state.kept)[name] = value
        if value is None:
            self.state.given.pop(name, None)
            self.frame.locked = [each for each in self.frame.locked if each != name]

    def worded(self, template: str, /, **extras: Any) -> str:
        shown = {name: values.shown(self.flow.slots.get(name), value) for name, value in self.values.items()}
        return templates.markdown(template, shown | extras, self.escape)

    def say(self, template: str, /, **extras: Any) -> None:
        self.said.append(self.worded(template, **extras))


def details(state: State, flow_of: Callable[[str], Flow]) -> str:
    """What the customer has told the open flows, for the person who takes over."""
    summaries = []
    for frame in reversed(state.stack):
        flow = flow_of(frame.version)
        told = [
            f"{flow.called(name)}: {templates.as_text(values.shown(slot, frame.slots[name]))[:LONGEST_DETAIL]}"
            for name, slot in flow.slots.items()
            if slot.is_asked and frame.slots.get(name) is not None
        ]
        chosen = [(flow.steps[visit.step], visit.outcome) for visit in frame.trail]
        told += [f"{step.text.rpartition('. ')[2]} {outcome}" for step, outcome in chosen if step.kind == "choose"]
        summaries.append(f"{flow.title} ({'; '.join(told)})" if told else flow.title)
    return ", ".join(summaries)
