"""Joins the flows to a turn: what the message means to them, and what their words mean as a decision."""

import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, partial
from typing import Any

from sqlalchemy import Engine
from sqlalchemy.exc import OperationalError

from bot import phrases
from bot.answering.questions import clipped
from bot.decision import Decision, Heard, handed_off
from bot.flows import ready
from bot.flows.following import CurrentStarter
from bot.flows.starter import Guess
from bot.intents.classifier import Ranked
from bot.markup import escaped
from bot.models.runtime import Embedder, Models
from bot.products import ProductRoute
from bot.reply import Button, Reply, Source
from bot.settings import Settings
from dialogues.flows.actions import ActionServer
from dialogues.flows.calls import Calls
from dialogues.flows.connections import Connections
from dialogues.flows.domain import read_payload
from dialogues.flows.errors import StepFailed
from dialogues.flows.filling import follow_up
from dialogues.flows.format import Flow
from dialogues.flows.ledger import CALL_SECONDS
from dialogues.flows.message import Message
from dialogues.flows.repair import Turn, regret
from dialogues.flows.session import Session, details
from dialogues.flows.state import State
from dialogues.flows.store import FlowStore, Live, Version
from dialogues.flows.values import load_parsers
from knowledge_base.errors import KnowledgeError
from knowledge_base.fetching import Fetcher

MEMORY = "flows"
REHEARSAL = "rehearsal"
"""The channel on which look-ups run, but no change does."""
IDLE_SECONDS, WARMING_PAUSE = 24 * 3600, 0.5
LARGEST_ANSWER = 2**20


def open_store(engine: Engine, embedder: Embedder) -> FlowStore:
    return FlowStore(engine, embedder.embed, embedder.tag, {ready.ORDER_STATUS: ready.order_status()})


class FlowRoute:
    def __init__(
        self,
        engine: Engine,
        models: Models,
        settings: Settings,
        products: ProductRoute,
        look_up: Callable[[Heard], Decision],
    ) -> None:
        self._embedder, self._products, self._look_up = models.embedder, products, look_up
        self.store = open_store(engine, models.embedder)
        self._starter = CurrentStarter(engine, models.embedder, settings.models)
        self.connections = Connections(engine, partial(_send, settings.allow_private_addresses))
        # The operator set this address, not someone in the console, and it is usually a private one.
        token = settings.action_token.get_secret_value() if settings.action_token else None
        self._server = ActionServer(settings.action_url, token, partial(_send, True))
        self._warming = threading.Timer(0, self.warm)

    def warm(self) -> None:
        """Does now what the next customer would wait for."""
        with suppress(OperationalError):  # The database is away, so that customer will have to wait after all.
            live = self.store.live()
            self._starter.of(live)
            load_parsers({slot.type for each in live.flows.values() for slot in each.flow.slots.values()})

    def warm_in_background(self) -> None:
        """After a pause, so that a run of changes is learned once."""
        self._warming.cancel()
        self._warming = threading.Timer(WARMING_PAUSE, self.warm)
        self._warming.daemon = True
        self._warming.start()

    def respond(self, heard: Heard, intent: Ranked, otherwise: Callable[[], Decision]) -> Decision:
        live, otherwise = self.store.live(), cache(otherwise)
        state = self._state(heard, live)
        if reason := regret(state, heard.question):
            return handed_off("person", reason)
        guess = heard.findings["flows"] = self._guess(heard, intent, state, live)
        if not (state.stack or guess.starts or heard.text in state.payloads):
            decision = _offering(otherwise(), live.flows[guess.offers].flow) if guess.offers else otherwise()
            state.payloads = {}
            return _remembering(decision, state) if MEMORY in heard.memory else decision

        turn = Turn(self._session(heard, intent, guess, state, live))
        if state.stack:
            is_taken = turn.hear(lambda name: live.flows[name].id, lambda: otherwise().reply.kind == "answer")
        else:
            earlier = [said.text for said in heard.history if said.role == "customer" and MEMORY not in heard.memory]
            is_taken = bool(guess.starts and turn.start(guess.starts, live.flows[guess.starts].id, earlier))
        decision = self._spoken(turn.session) if is_taken else _aside(otherwise(), state)
        if decision.handoff_reason and state.stack:
            decision = replace(decision, handoff_reason=f"{decision.handoff_reason}. {details(state, self._flow)}")
            turn.close_all()
        return _remembering(decision, state)

    def details(self, memory: Mapping[str, Any]) -> str:
        """What the customer has told an open flow, to add to a handoff's reason. Empty if none is open."""
        return details(State.model_validate(memory.get(MEMORY, {})), self._flow)

    def _state(self, heard: Heard, live: Live) -> State:
        state = State.model_validate(heard.memory.get(MEMORY, {}))
        last = next((said for said in reversed(heard.history) if said.role != "customer"), None)
        person_came = last is not None and (last.role == "agent" or last.kind == "handoff")
        is_open = not person_came and time.time() - state.at < IDLE_SECONDS
        state.stack = [each for each in state.stack if is_open and each.flow in live.flows]
        return state

    def _guess(self, heard: Heard, intent: Ranked, state: State, live: Live) -> Guess:
        is_pressed = any(heard.text.casefold() == each["label"].casefold() for each in heard.memory.get("offers", ()))
        if not live.flows or is_pressed or heard.text in state.aside_buttons:
            return Guess()
        starter = self._starter.of(live)
        if named := read_payload(state.payloads.get(heard.text, ""))[0]:
            return Guess(starter.flow_of_intent(named), ranking=((named, 1),))
        if again := follow_up(state, heard.question, live.flows):
            return Guess(again)
        guess = starter.guess(heard.question, heard.vector, self._embedder.embed)
        return Guess(ranking=guess.ranking) if intent.intent == "person" else guess

    def _session(self, heard: Heard, intent: Ranked, guess: Guess, state: State, live: Live) -> Session:
        def likeness(phrase: str) -> float:
            vector = self._version(state.stack[-1].version).vector_of.get(phrase)
            return 0 if vector is None else float(vector @ heard.vector)

        caller, payload = heard.caller, state.payloads.get(heard.text, "")
        named, given = read_payload(payload)
        # An answer keeps its "OK", which the question has lost as a pleasantry.
        text = payload if payload and not named else " ".join(heard.text.split())
        entities = [{"entity": name, "value": value, "extractor": "button"} for name, value in given.items()]
        entities = [each | {"start": 0, "end": len(text)} for each in entities] or live.domain.entities(text)
        message = Message(
            text=text,
            today=datetime.now(UTC).astimezone().date(),
            seq=caller.seq,
            built_in=intent.intent,
            starts=guess.starts,
            ranking=guess.ranking or [(intent.intent, intent.confidence)],
            entities=entities,
            identity=caller.identity,
            likeness=likeness,
            products=self._products.named_in,
        )
        calls = (
            Calls(self._server, self.connections, caller.conversation_id, caller.channel)
            if caller.conversation_id
            else None
        )
        may_change, look_up = caller.channel != REHEARSAL, partial(self._answer_to, heard)
        return Session(state, message, live.domain, self._flow, calls, may_change, look_up, escaped)

    def _spoken(self, session: Session) -> Decision:
        state, said = session.state, [each for each in session.said if each.strip()]
        state.payloads = {label: payload for label, payload in session.buttons.items() if payload}
        state.aside_buttons = []
        if session.handoff:
            text = "\n\n".join([*said, phrases.HANDOFFS["trouble" if session.has_failed else "person"]])
            reply = Reply(kind="handoff", text=text, confidence=1, route="flow", sources=session.sources)
            return Decision(reply, {"offers": None}, session.handoff)
        labels = [*session.buttons, *([phrases.PERSON_BUTTON] if state.offered_person else [])]
        reply = _prompt("\n\n".join(said) or phrases.FLOW_DONE, labels)
        if session.sources:
            reply.kind, reply.sources = "answer", session.sources
        return Decision(reply, {"offers": None})

    def _answer_to(self, heard: Heard, question: str) -> tuple[str, list[Source]] | None:
        vector = self._embedder.embed([clipped(question)])[0]
        reply = self._look_up(Heard(question, question, vector, [], {}, heard.caller, heard.boldness)).reply
        return (reply.text, reply.sources) if reply.kind == "answer" else None

    def _version(self, version_id: str) -> Version:
        version = self.store.version(version_id)
        assert version, "versions are never deleted"
        return version

    def _flow(self, version_id: str) -> Flow:
        return self._version(version_id).flow


def _prompt(text: str, labels: list[str]) -> Reply:
    buttons = [Button(label=label) for label in dict.fromkeys(labels)]
    return Reply(kind="prompt", text=text, confidence=1, route="flow", buttons=buttons)


def _aside(decision: Decision, state: State) -> Decision:
    """The answer to something else, and then the flow's question again."""
    if decision.handoff_reason or not state.stack:
        return decision
    reply, frame = decision.reply, state.stack[-1]
    state.aside_buttons = [button.label for button in reply.buttons]
    if reply.kind == "clarify":
        state.is_clarifying = True
        return decision
    if reply.kind == "decline":  # Its "Would you like a person?" would be a second question for one "yes".
        decision = replace(decision, reply=reply.model_copy(update={"text": phrases.NOT_FOUND_IN_FLOW}))
    return replace(decision, afterwards=_prompt(frame.question, [*frame.buttons, *state.aside_buttons]))


def _offering(decision: Decision, flow: Flow) -> Decision:
    """A message near a flow, but not near enough to start it, gets a button that does."""
    if decision.reply.kind not in ("answer", "decline") or not flow.examples:
        return decision
    buttons = [Button(label=flow.title), *decision.reply.buttons]
    return replace(decision, reply=decision.reply.model_copy(update={"buttons": buttons}))


def _remembering(decision: Decision, state: State) -> Decision:
    state.at = time.time()
    return replace(decision, memory=decision.memory | {MEMORY: state.model_dump(mode="json")})


def _send(allow_private: bool, method: str, url: str, headers: Mapping[str, str], body: bytes) -> tuple[int, bytes]:
    try:
        fetched = Fetcher(allow_private, seconds=CALL_SECONDS).send(method, url, LARGEST_ANSWER, headers, body)
    except KnowledgeError as error:
        raise StepFailed(str(error).rstrip(".")) from None
    return fetched.status, fetched.content
