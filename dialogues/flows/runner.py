"""Takes a flow's steps until one has to wait for the customer."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NoReturn

from dialogues.flows import templates, values
from dialogues.flows.effects import Abandon, run_action, run_http
from dialogues.flows.errors import StepFailed
from dialogues.flows.format import YES_NO, Choice, Step
from dialogues.flows.session import Session, Stop
from dialogues.flows.state import Visit

MOST_STEPS, LONGEST_TRAIL, MOST_TRIES = 1_000, 100, 2
NOT_CHOSEN = "Sorry, I didn't catch that. Please pick one of the answers."
OFFER = "Say “cancel” to stop. Or shall I pass you to a person?"
# Beside other buttons, a "yes" would be ambiguous.
OFFER_BUTTON = "You can also ask for a person, or say “cancel” to stop."
NOT_CONFIRMED = "All right, I haven't changed anything."
NOT_FOUND = "I couldn't find that in our documents."
BACK = "Now, back to where we were."


@dataclass
class Runner:
    session: Session
    picked: str | None = None
    """The customer's answer to a `choose` or a confirmation."""
    attempt: tuple[int | None, str | None] | None = None
    """The step and slot that the message tried to answer. To ask that again is a failed try."""
    _taken_back: dict[int, str] = field(default_factory=dict)

    def advance(self) -> None:
        session = self.session
        try:
            for _ in range(MOST_STEPS):
                if not session.state.stack:
                    return
                self._take_step()
            raise StepFailed("the flow went round without waiting")
        except Stop:
            pass
        except StepFailed as error:
            session.handoff, session.has_failed = str(error), True

    def fill(self, found: Mapping[str, Any]) -> None:
        frame = self.session.frame
        frame.slots.update(found)
        frame.unchecked = list(dict.fromkeys([*frame.unchecked, *found]))

    def carry_over(self) -> None:
        """An order's number goes on to another flow, but the same flow again is likely to be about another order."""
        session = self.session
        for name, (flow, kind, value) in session.state.given.items():
            slot = session.flow.slots.get(name)
            if slot and slot.type == kind and not slot.always_ask and session.frame.slots.get(name) is None:
                is_personal, is_subject = kind in ("email", "phone"), kind in ("pattern", "product")
                if is_personal or (is_subject and flow != session.frame.flow):
                    self.fill({name: value})

    def rewind(self, names: Iterable[str]) -> None:
        """Goes back to where the slots were asked for, since all that followed may depend on them."""
        frame, steps = self.session.frame, self.session.flow.steps
        asked_at = {
            name: at
            for at, visit in enumerate(frame.trail)
            for name in steps[visit.step].names
            if steps[visit.step].kind == "ask"
        }
        self.rewind_to(min((asked_at[name] for name in names if name in asked_at), default=len(frame.trail)))
        if self.session.flow.asks_its_own_way:  # A yes to one order is not a yes to another.
            self._taken_back = {at: each for at, each in self._taken_back.items() if steps[at].kind != "choose"}
            for name, slot in self.session.flow.slots.items():
                if slot.type == "yes_no" and slot.is_asked and name not in frame.locked:
                    self.session.put(name, None)

    def rewind_to(self, position: int) -> None:
        frame = self.session.frame
        for visit in reversed(frame.trail[position:]):
            frame.step, self._taken_back[visit.step] = visit.step, visit.outcome
            for name in visit.filled:
                frame.slots.pop(name, None)
                self.session.state.kept.pop(name, None)
        del frame.trail[position:]
        frame.asking = self.picked = self.attempt = None

    def leave(self) -> None:
        session, state = self.session, self.session.state
        self.remember()
        state.changed_by = session.flow.title if session.frame.changes else None
        state.stack.pop()
        self.picked, self.attempt, self._taken_back = None, None, {}
        if state.stack:
            session.said.append(BACK)
            session.buttons.clear()
            self.carry_over()

    def close_all(self) -> None:
        while self.session.state.stack:
            self.remember()
            self.session.state.stack.pop()

    def remember(self) -> None:
        frame = self.session.frame
        for name, slot in self.session.flow.slots.items():
            if slot.is_asked and frame.slots.get(name) is not None:
                self.session.state.given[name] = (frame.flow, slot.type, frame.slots[name])

    def _take_step(self) -> None:
        frame = self.session.frame
        if frame.step is None:
            self.leave()
            return
        step, visit = self.session.flow.steps[frame.step], Visit(step=frame.step)
        try:
            visit.outcome = self._outcome(step, visit, self._taken_back.pop(frame.step, None))
        except Abandon:
            self.leave()
            return
        frame.trail = [*frame.trail[-LONGEST_TRAIL:], visit]
        frame.step, frame.asking = step.exits[visit.outcome], None
        if step.is_change:  # A change cannot be taken back.
            frame.trail = []
            frame.changes, frame.locked = frame.changes + 1, [name for name, v in frame.slots.items() if v is not None]

    def _outcome(self, step: Step, visit: Visit, earlier: str | None) -> str:
        session = self.session
        if earlier is not None and step.kind in ("say", "choose", "look_up") and not templates.roots_in(step.text):
            return earlier
        match step.kind:
            case "say":
                session.say(step.text)
            case "ask":
                self._ask(step)
            case "choose":
                return self._pick(step.text, step.choices)
            case "if":
                return "then" if all(templates.holds(each, session.values) for each in step.names) else "else"
            case "look_up":
                return self._look_up(step)
            case "hand_off":
                session.handoff = templates.plain(step.text, session.values)
                raise Stop
            case "set" | "action" | "http":
                visit.filled = [name for name in self._change(step) if not session.slot(name).ask]
        return ""

    def _change(self, step: Step) -> Iterable[str]:
        """Returns the slots that the step set."""
        session = self.session
        if step.options.confirm and self._pick(step.options.confirm, YES_NO) == "No":
            session.said.append(NOT_CONFIRMED)
            raise Abandon
        if step.kind == "http":
            return run_http(session, step)
        if step.kind == "action":
            return run_action(session, step.text, is_change=step.is_change)
        for name, value in templates.data(step.values, session.values).items():
            session.put(name, value)
        return step.values

    def _look_up(self, step: Step) -> str:
        session = self.session
        if answer := session.look_up(templates.plain(step.text, session.values)):
            session.said.append(answer[0])
            session.sources += answer[1]
            return ""
        if step.exits["else"] == step.exits[""]:
            session.said.append(NOT_FOUND)
        return "else"

    def _ask(self, step: Step) -> None:
        session, frame, changed = self.session, self.session.frame, {}
        if step.options.validator:
            own = (*step.names, frame.asking)
            candidates = [name for name in frame.unchecked if name in own and frame.slots.get(name) is not None]
            changed = run_action(session, step.options.validator, form=step, candidates=candidates)
            frame.unchecked = [name for name in frame.unchecked if name not in candidates]
        missing = next((name for name in step.names if frame.slots.get(name) is None), None)
        if not (name := changed.get("requested_slot", missing)):
            return
        slot = session.slot(str(name))
        is_retry = self._begin_question(str(name), values.hint(slot))
        before = len(session.said)
        if slot.ask_with:
            run_action(session, slot.ask_with, form=step if step.options.validator else None)
        else:
            session.say(slot.ask or "")
        labels = [choice.label for choice in slot.choices]
        if is_retry and slot.type == "product":
            labels = session.message.products(session.message.text)[:5]
        self._wait("\n\n".join(session.said[before:]), labels)

    def _pick(self, question: str, choices: Sequence[Choice]) -> str:
        picked, self.picked = self.picked, None
        if picked is None:
            self._begin_question(None, NOT_CHOSEN)
            self.session.say(question)
            self.session.buttons.clear()
            self._wait(self.session.said[-1], [choice.label for choice in choices])
        return picked

    def _begin_question(self, name: str | None, hint: str) -> bool:
        session, frame = self.session, self.session.frame
        is_retry = self.attempt == (frame.step, name)
        frame.tries, frame.asking = frame.tries + 1 if is_retry else 0, name
        if is_retry and not session.said:
            session.said.append(hint)
        return is_retry

    def _wait(self, question: str, labels: Sequence[str]) -> NoReturn:
        session, frame = self.session, self.session.frame
        frame.question = question
        frame.buttons = session.buttons = session.buttons or dict.fromkeys(labels, "")
        if frame.tries >= MOST_TRIES:
            session.said.append(OFFER_BUTTON if frame.buttons else OFFER)
            session.state.offered_person = True
        raise Stop
