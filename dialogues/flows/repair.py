"""What a message means to an open flow: an answer, a correction, a way out, or something else altogether."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from dialogues.flows import cues, values
from dialogues.flows.answers import Listener
from dialogues.flows.choices import words_of
from dialogues.flows.filling import UNMISTAKABLE, gather
from dialogues.flows.runner import MOST_TRIES
from dialogues.flows.state import Frame, State

DEEPEST_STACK, MOST_ASIDES = 4, 3
SMALL_TALK = ("greeting", "about_bot", "goodbye", "frustration")
CANCELLED = "No problem, I've stopped that."
# To "Shall I cancel the order?", "cancel it" must not seem to have done so.
UNCHANGED, STILL_CHANGED = "Nothing has been changed.", "What I have already done still stands."
TAKE_YOUR_TIME, NOT_KNOWN = "Take your time.", "That's all right."


def regret(state: State, text: str) -> str | None:
    """A handoff's reason. To "cancel that" after a change, "no problem" would say that it had been undone."""
    is_regret = state.changed_by and not state.stack and (cues.UNDO.match(text) or cues.GO_BACK.match(text))
    return f"the customer wants to undo a change. {state.changed_by}" if is_regret else None


@dataclass
class Turn(Listener):
    """Its methods return False when the message is not for the flows, which then stand as they were."""

    def start(self, name: str, version: str, earlier: Sequence[str] = ()) -> bool:
        """`earlier` is what the customer wrote before any flow."""
        session, message, stack = self.session, self.session.message, self.session.state.stack
        if stack:
            self.remember()
        session.state.asides, session.state.is_clarifying = 0, False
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
        was_offered, state.offered_person = state.offered_person and not frame.buttons, False
        was_clarifying, state.is_clarifying = state.is_clarifying, False
        asides, state.asides = state.asides, 0
        if not was_clarifying and words_of(text) in map(words_of, frame.buttons) and self._answer():
            return True
        if cues.WANTS_STAFF.match(text) or (was_offered and cues.PLAIN_YES.match(text)):
            session.handoff = "the customer asked for a person"
            return True
        if self._way_out():
            return True
        if message.built_in == "person" and not self._is_description():
            return False
        # After an aside, "OK, thanks" is about its answer.
        is_thanks = cues.THANKS.match(text) and (asides or not cues.YES.match(text))
        if is_thanks or cues.WAIT.match(text) or (was_offered and cues.PLAIN_NO.match(text)):
            return self._ask_again(TAKE_YOUR_TIME if cues.WAIT.match(text) else "")
        if was_clarifying and not (message.starts or cues.is_question(text) or self._is_unmistakable()):
            return self._step_aside(asides) if has_answer() else self._ask_again()
        is_other_request = message.starts not in (None, frame.flow) and cues.REQUEST.match(text)
        if not (self._is_aside() or is_other_request) and self._answer():
            return True
        return self._hear_no_answer(version_of, has_answer, asides)

    def _hear_no_answer(self, version_of: Callable[[str], str], has_answer: Callable[[], bool], asides: int) -> bool:
        session, message, frame = self.session, self.session.message, self.session.frame
        if message.starts == frame.flow and not gather(session.flow, frame, None, message):
            self.attempt = frame.step, frame.asking
        if message.starts:
            return self.start(message.starts, version_of(message.starts))
        text, is_unsure = message.text, cues.UNSURE.search(message.text)
        is_chat = message.built_in in SMALL_TALK and text[:1].isalpha()
        is_request = cues.REQUEST.match(text) and not frame.buttons
        if self._is_aside() or is_chat or (not is_unsure and (is_request or (len(text.split()) > 3 and has_answer()))):
            return self._step_aside(asides)
        self.attempt = frame.step, frame.asking
        if is_unsure:  # Asking again will not make them know.
            frame.tries = MOST_TRIES
        return self._ask_again(NOT_KNOWN if is_unsure else "")

    def _ask_again(self, preface: str = "") -> bool:
        self.session.said += [preface] if preface else []
        self.advance()
        return True

    def _step_aside(self, asides: int) -> bool:
        """A customer who has left, or has moved on, is not asked any more."""
        state, built_in = self.session.state, self.session.message.built_in
        state.asides = asides + 1
        if built_in == "goodbye" or (state.asides > MOST_ASIDES and built_in != "frustration"):
            self.close_all()
        return False

    def _is_aside(self) -> bool:
        text, slot = self.session.message.text, self._asked()
        if text in self.session.state.aside_buttons:
            return True
        if slot and slot.type == "text":  # It would store even a proposal whole.
            return cues.asks(text)
        return cues.is_question(text) and (cues.only_asks(text) or not self._is_unmistakable())

    def _is_unmistakable(self) -> bool:
        message, slot = self.session.message, self._asked()
        return bool(slot and slot.type in UNMISTAKABLE and values.find(slot, message.text, message, False))

    def _is_description(self) -> bool:
        """A name or a code can sound like "agent", but people who want one say so."""
        slot, text = self._asked(), self.session.message.text
        return bool(slot and slot.type in (*UNMISTAKABLE, "text") and not cues.PERSON.search(text))

    def _way_out(self) -> bool:
        session, message, frame = self.session, self.session.message, self.session.frame
        steps, slot = session.flow.steps, self._asked()
        takes_words = slot is None or slot.type in ("text", "choice")  # "I changed my mind" can be a reason.
        sounds_like_it = message.built_in == "cancel" and not (takes_words or self._gathered())
        refusal = cues.REFUSAL.search(message.text)
        purpose = words_of(" ".join([session.flow.title, *session.flow.examples, "continue proceed"])).split()
        refuses_it = refusal and refusal[1].lower() in purpose
        if cues.CANCEL.match(message.text) or sounds_like_it or refuses_it:
            outcome = [STILL_CHANGED if frame.changes else UNCHANGED] if any(each.is_change for each in steps) else []
            session.said.append(" ".join([CANCELLED, *outcome]))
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
