"""What a message means to an open flow: an answer, a correction, a way out, or something else altogether."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dialogues.flows import cues, templates, values
from dialogues.flows.choices import chosen, is_guess, words_of
from dialogues.flows.filling import UNMISTAKABLE, gather, named_in
from dialogues.flows.format import Choice, Slot
from dialogues.flows.runner import MOST_TRIES, Runner
from dialogues.flows.state import Frame

DEEPEST_STACK = 4
SMALL_TALK = ("greeting", "about_bot", "goodbye")
CANCELLED = "No problem, I've stopped that."


@dataclass
class Turn(Runner):
    """Its methods return False when the message is not for the flows, which then stand as they were."""

    def start(self, name: str, version: str, earlier: Sequence[str] = ()) -> bool:
        """`earlier` is what the customer wrote before any flow."""
        session, message, stack = self.session, self.session.message, self.session.state.stack
        if stack:
            self.remember()
        paused = next((frame for frame in stack if frame.flow == name), None)
        stack[:] = [frame for frame in stack if frame is not paused][1 - DEEPEST_STACK :]
        stack.append(paused or Frame(flow=name, version=version, began=message.seq))
        if not paused:
            self._fill_from_the_past(earlier)
        self._note_entities()
        self._accept(gather(session.flow, session.frame, None, message), is_opening=not paused)
        return True

    def hear(self, version_of: Callable[[str], str], has_answer: Callable[[], bool]) -> bool:
        """`has_answer` tells whether the shop's knowledge answers the message."""
        session, message, state = self.session, self.session.message, self.session.state
        text, frame = message.text, session.frame
        was_offered, state.offered_person = state.offered_person, False
        if words_of(text) in map(words_of, frame.buttons) and self._answer():
            return True
        if was_offered and not frame.buttons and cues.PLAIN_YES.match(text):
            session.handoff = "the bot could not understand the customer's answer"
            return True
        if self._way_out():
            return True
        is_other_flow = message.starts not in (None, frame.flow)
        is_aside = text in state.aside_buttons or cues.is_question(text)
        if message.built_in == "person" and not self._is_description():
            return False
        if not (is_aside or (is_other_flow and cues.REQUEST.match(text))) and self._answer():
            return True
        if message.starts:
            return self.start(message.starts, version_of(message.starts))
        is_chat = message.built_in in (*SMALL_TALK, "frustration") and text[:1].isalpha()
        if is_aside or is_chat or (len(text.split()) > 3 and not cues.UNSURE.search(text) and has_answer()):
            return False
        self.attempt = frame.step, frame.asking
        if cues.UNSURE.search(text):  # Asking again will not make them know.
            frame.tries = MOST_TRIES
        self.advance()
        return True

    def _is_description(self) -> bool:
        """A name or a code can sound like "agent", but people who want one say so."""
        slot, text = self._asked(), self.session.message.text
        return bool(slot and slot.type in (*UNMISTAKABLE, "text") and not cues.PERSON.search(text))

    def _asked(self) -> Slot | None:
        return self.session.slot(self.session.frame.asking) if self.session.frame.asking else None

    def _way_out(self) -> bool:
        session, message, frame = self.session, self.session.message, self.session.frame
        steps, slot = session.flow.steps, self._asked()
        takes_words = slot is None or slot.type in ("text", "choice")  # "I changed my mind" can be a reason.
        sounds_like_it = message.built_in == "cancel" and not (takes_words or self._gathered())
        refusal = cues.REFUSAL.search(message.text)
        purpose = words_of(" ".join([session.flow.title, *session.flow.examples, "continue proceed"])).split()
        refuses_it = refusal and refusal[1].lower() in purpose
        if cues.CANCEL.match(message.text) or sounds_like_it or refuses_it:
            session.said.append(CANCELLED)
            self.leave()
        elif cues.GO_BACK.match(message.text):
            waits = [at for at, visit in enumerate(frame.trail) if steps[visit.step].kind in ("ask", "choose")]
            told = [name for name in self._current_names() if frame.slots.get(name) is not None]
            if waits and not told:
                self.rewind_to(waits[-1])
                self._taken_back.clear()
            told = [name for name in self._current_names() if frame.slots.get(name) is not None]
            for name in [name for name in told if name not in frame.locked][-1:]:
                session.put(name, None)
        else:
            return False
        self.advance()
        return True

    def _current_names(self) -> list[str]:
        return self.session.flow.steps[self.session.frame.step or 0].names

    def _gathered(self) -> dict[str, Any]:
        session, message = self.session, self.session.message
        return {} if cues.PAYLOAD.match(message.text) else gather(session.flow, session.frame, self._asked(), message)

    def _answer(self) -> bool:
        session, message, frame = self.session, self.session.message, self.session.frame
        if (
            cues.OKAY.match(message.text)
            and frame.buttons
            and not (self._is_confirming() or cues.OFFER.search(frame.question))
        ):
            return False
        step, found = session.flow.steps[frame.step or 0], self._gathered()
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
        if not (found or self.picked):
            return False
        self.attempt = (frame.step, frame.asking) if frame.asking in found else None
        self._own_up_to_a_guess(step.choices or session.slot(frame.asking or "").choices, found)
        self._note_entities()
        self._accept(found)
        return True

    def _is_confirming(self) -> bool:
        return self.session.flow.steps[self.session.frame.step or 0].is_change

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

    def _fill_from_the_past(self, earlier: Sequence[str]) -> None:
        session, message = self.session, self.session.message
        for name, slot in session.flow.slots.items():
            if slot.type == "email" and slot.is_asked and not slot.always_ask:
                told = values.find(slot, " ".join(earlier), message, False)
                self.fill({name: told.value} if told else {})
        self.carry_over()
        for name, slot in session.flow.slots.items():
            if vouched := message.identity.get(slot.from_customer or ""):
                self.fill({name: vouched})

    def _note_entities(self) -> None:
        """Rasa fills a slot from its entity at any time."""
        session = self.session
        for entity in session.message.entities:
            for name in session.domain.slots_for(entity["entity"]):
                if name not in session.flow.slots or not session.flow.slots[name].is_asked:
                    session.put(name, entity["value"])
