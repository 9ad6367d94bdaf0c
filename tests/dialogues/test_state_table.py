"""Seeded walks through a conversation's life, on the real store, beside a model written from the docs' table."""

import pytest
from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test
from sqlalchemy import select

from dialogues.conversations import Conversations, Outcome
from dialogues.errors import ConversationChanged, InvalidTransition
from dialogues.states import TRANSITIONS, Move
from dialogues.tables import deliveries, transitions

LEADS_TO = {
    "bot": {"hand_off": "waiting", "take_over": "agent", "transfer": "agent", "resolve": "resolved"},
    "waiting": {
        **{"escalate": "waiting", "keep_place": "bot", "take_over": "agent"},
        **{"transfer": "agent", "hand_back": "bot", "resolve": "resolved"},
    },
    "agent": {"transfer": "agent", "release": "waiting", "hand_back": "bot", "resolve": "resolved"},
    "resolved": {"take_over": "agent", "transfer": "agent", "reopen": "bot"},
}
agents, client_ids = st.sampled_from(["ada", "sam"]), st.sampled_from("abcdef")


class Walk(RuleBasedStateMachine):
    def __init__(self, engine, tried):
        super().__init__()
        self.engine, self.store, self.tried = engine, Conversations(engine), tried
        self.id, _ = self.store.start("web")
        self.state, self.assignee, self.has_place = "bot", None, False
        self.moves, self.said, self.pending, self.numbers = [], [], [], {}
        self.turn, self.turn_is_stale = None, False

    def moved(self, event, agent=None):
        self.state = LEADS_TO[self.state][event]
        self.assignee = agent if self.state == "agent" else None
        self.has_place = self.state == "waiting" or (self.has_place and event not in ("hand_back", "resolve"))
        self.moves.append((event, self.state))
        self.turn_is_stale = True

    def is_new(self, role, client_id, seq):
        if (role, client_id) in self.numbers:
            assert seq == self.numbers[role, client_id]
            return False
        self.numbers[role, client_id] = seq
        self.said.append((seq, role, None))
        return True

    @rule(events=st.lists(st.sampled_from(list(TRANSITIONS)), min_size=1, max_size=3), agent=agents)
    def moves_are_tried(self, events, agent):
        for event in events:
            self.tried.add((self.state, event))
            before, move = self.store.get(self.id), Move(event, agent, "a reason")
            if event in LEADS_TO[self.state]:
                self.store.move(self.id, move)
                self.moved(event, agent)
            else:
                with pytest.raises(InvalidTransition):
                    self.store.move(self.id, move)
                assert self.store.get(self.id) == before

    @rule(client_id=client_ids)
    def the_customer_writes(self, client_id):
        seq = self.store.receive(self.id, "Hello", client_id)
        if self.is_new("customer", client_id, seq):
            self.pending.append(seq)
            if self.state == "resolved":
                self.moved("reopen")

    @rule(client_id=client_ids, agent=agents)
    def an_agent_replies(self, client_id, agent):
        self.turn_is_stale = True
        if self.is_new("agent", client_id, self.store.reply_as_agent(self.id, "Hello", agent, client_id)):
            if self.assignee != agent:
                self.moved("transfer" if self.state == "agent" else "take_over", agent)
            self.has_place = False

    @precondition(lambda self: self.pending)
    @rule()
    def a_turn_starts(self):
        self.turn, self.turn_is_stale = (self.store.get(self.id), self.store.next_pending(self.id)), False
        assert self.turn[1].seq == self.pending[0]

    @precondition(lambda self: self.turn)
    @rule(hands_off=st.booleans())
    def a_turn_ends(self, hands_off):
        """It may end twice, as when two processes take it."""
        seen, message = self.turn
        speaks = seen.state == "bot"
        move = Move("hand_off", "bot", "stuck") if speaks and hands_off else None
        outcome = Outcome({}, [{"text": "Hi", "kind": "chat"}] * speaks, move)
        if self.turn_is_stale:
            with pytest.raises(ConversationChanged):
                self.store.finish_turn(seen, message, outcome, lambda _: True)
            return
        self.store.finish_turn(seen, message, outcome, lambda _: True)
        self.pending.remove(message.seq)
        self.said += [(len(self.said) + 1, "bot", message.seq)] * speaks
        self.turn_is_stale = True
        if move:
            self.moved("hand_off")

    @invariant()
    def the_store_agrees(self):
        stored, messages = self.store.get(self.id), self.store.messages(self.id)
        assert (stored.state, stored.assignee) == (self.state, self.assignee)
        assert (stored.queued_at is not None) == self.has_place
        assert [(each.seq, each.role, each.reply_to) for each in messages] == self.said
        assert [each.seq for each in messages] == list(range(1, stored.last_seq + 1))
        recorded = select(*transitions.c["event", "state"]).filter_by(conversation_id=self.id)
        outbox = select(deliveries.c.seq).filter_by(conversation_id=self.id)
        with self.engine.connect() as connection:
            assert connection.execute(recorded.order_by(transitions.c.id)).all() == self.moves
            assert set(connection.scalars(outbox)) == {seq for seq, role, _ in self.said if role != "customer"}


def test_every_walk_follows_the_table_and_loses_or_doubles_nothing(engine):
    tried = set()
    size = settings(
        max_examples=15, stateful_step_count=30, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )
    run_state_machine_as_test(seed(1)(lambda: Walk(engine, tried)), settings=size)
    assert len(tried) >= 30, "The walks should try most of the 36 pairs of a state and an event"
