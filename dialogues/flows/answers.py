"""Takes a message as the answer to a flow's question, or as the correction of an earlier one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dialogues.flows import cues, templates, values
from dialogues.flows.choices import chosen, has_yes, is_guess
from dialogues.flows.filling import UNMISTAKABLE, gather, named_in
from dialogues.flows.format import Choice, Slot, Step
from dialogues.flows.runner import MOST_TRIES, Runner


@dataclass
class Listener(Runner):
    def _answer(self) -> bool:
        session, message, frame = self.session, self.session.message, self.session.frame
        step, found = session.flow.steps[frame.step or 0], self._gathered()
        if (
            cues.OKAY.match(message.text)
            and frame.buttons
            and not (step.is_change or cues.OFFER.search(frame.question))
        ):
            return False
        named = [name for name in named_in(session.flow, message.text) if frame.slots.get(name) is not None]
        is_short_correction = cues.CORRECTION.search(message.text) and len(message.text.split()) < 10
        wrong = [name for name in named if is_short_correction and name not in (*found, *frame.locked)]
        if wrong and not any(frame.slots.get(name) is not None or session.slot(name).type != "text" for name in found):
            for name in wrong:
                session.put(name, None)
            self.rewind(wrong)
            self.advance()
            return True
        is_correction = any(name in named or session.slot(name).type in UNMISTAKABLE for name in found)
        if step.kind == "choose" and not is_correction and (choice := chosen(step.choices, message)):
            self.picked, found = choice.label, {}
        elif step.options.confirm and not found:
            self.picked = "Yes" if cues.PLAIN_YES.match(message.text) else "No" if cues.NO.match(message.text) else None
        if self._is_too_vague(step):
            self.picked = None
            found.pop(frame.asking or "", None)
        if not (found or self.picked):
            return False
        self.attempt = (frame.step, frame.asking) if frame.asking in found else None
        self._own_up_to_a_guess(step.choices or session.slot(frame.asking or "").choices, found)
        self._note_entities()
        self._accept(found)
        return True

    def _asked(self) -> Slot | None:
        return self.session.slot(self.session.frame.asking) if self.session.frame.asking else None

    def _gathered(self) -> dict[str, Any]:
        session, message = self.session, self.session.message
        return {} if cues.PAYLOAD.match(message.text) else gather(session.flow, session.frame, self._asked(), message)

    def _is_too_vague(self, step: Step) -> bool:
        session, text, slot = self.session, self.session.message.text, self._asked()
        if slot and slot.type == "text":  # Said a second time, "I don't know" is the answer.
            return bool(cues.UNSURE.search(text)) and len(text.split()) < 6 and session.frame.tries < MOST_TRIES
        labels = [choice.label for choice in (slot.choices if slot else step.choices)]
        is_last = not slot or all(
            session.frame.slots.get(n) is not None for n in step.names if n != session.frame.asking
        )
        is_plain = text.casefold() in map(str.casefold, labels) or cues.PLAIN_YES.match(text) or cues.NO.match(text)
        return has_yes(labels) and is_last and not is_plain and session.flow.leads_to_a_change(step)

    def _own_up_to_a_guess(self, choices: Sequence[Choice], found: Mapping[str, Any]) -> None:
        value = self.picked or found.get(self.session.frame.asking or "")
        label = next((choice.label for choice in choices if choice.value == value), None)
        if label and is_guess(choices, self.session.message.text):
            self.session.say("I'll take that as “{label}”.", label=label)

    def _accept(self, found: Mapping[str, Any], is_opening: bool = False) -> None:
        session = self.session
        corrected = [name for name in found if not is_opening and session.frame.slots.get(name) is not None]
        self.fill(found)
        for name in corrected:
            value = templates.as_text(values.shown(session.slot(name), found[name]))
            session.say("I've changed the {what} to {value}.", what=session.flow.called(name), value=value)
        if corrected:
            self.rewind(corrected)
        self.advance()

    def _note_entities(self) -> None:
        """Rasa fills a slot from its entity at any time."""
        session = self.session
        for entity in session.message.entities:
            for name in session.domain.slots_for(entity["entity"]):
                if name not in session.flow.slots or not session.flow.slots[name].is_asked:
                    session.put(name, entity["value"])
