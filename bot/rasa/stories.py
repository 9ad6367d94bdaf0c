"""Merges rules and stories into one tree for each intent that starts them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, product
from typing import Any, NamedTuple

from bot.rasa.domain import YES_AND_NO, listed
from bot.rasa.project import Item, Project
from dialogues.flows.domain import Domain
from dialogues.flows.located import typed
from dialogues.flows.templates import as_text

MOST_PATHS, LONGEST_PATH = 100, 200
OWN_HANDLING = ("nlu_fallback", "out_of_scope", "restart", "session_start", "back")


class Unsupported(Exception):
    """Why a rule or story is not a flow."""


class Move(NamedTuple):
    kind: str
    """intent, action or if."""
    name: str


@dataclass
class Tree:
    item: Item
    """The rule or story that first came this way."""
    branches: dict[Move, "Tree"] = field(default_factory=dict)


class Forest:
    def __init__(self, project: Project, domain: Domain) -> None:
        self._domain = domain
        self.trees: dict[str, Tree] = {}
        self._submissions: dict[str, list[Move]] = {}
        # What follows a form must be known before any path that starts it.
        rules = sorted(project.items("rules"), key=lambda item: not self._submitted_form(typed(item.node)))
        for item in (*rules, *project.items("stories")):
            try:
                self._add(item, typed(item.node))
            except Unsupported as reason:
                project.note(item, f"'{item.node.get('rule') or item.node.get('story')}' {reason}")
            except (AttributeError, KeyError, TypeError):
                project.note(item, "This is not a rule or story with a list of steps.")

    def _submitted_form(self, written: Any) -> str | None:
        steps = written.get("steps") if isinstance(written, dict) else None
        first = steps[0].get("action") if isinstance(steps, list) and steps and isinstance(steps[0], dict) else None
        return first if isinstance(first, str) and first in self._domain.forms else None

    def _add(self, item: Item, written: dict[str, Any]) -> None:
        paths = list(
            islice(product(*self._alternatives(written["steps"][:LONGEST_PATH], "rule" in written)), MOST_PATHS)
        )
        if form := self._submitted_form(written):
            if self._submissions.setdefault(form, list(paths[0][1:])) != list(paths[0][1:]):
                raise Unsupported(f"ends {form} in a second way, and only the first was kept.")
            return
        if written.get("conversation_start") or any(
            each != {"active_loop": None} for each in written.get("condition", [])
        ):
            raise Unsupported("has a condition, and a flow starts on an intent alone.")
        for path in paths:
            if not path or path[0].kind != "intent":
                raise Unsupported("does not start with an intent, so nothing would start its flow.")
            self._plant(item, list(path))

    def _alternatives(self, steps: list[dict[str, Any]], is_rule: bool) -> Iterator[list[Move]]:
        open_form = None
        for step in steps:
            if "intent" in step or "or" in step:
                if open_form:
                    raise Unsupported(f"interrupts {open_form}. Asides, switching and cancelling are built in.")
                if is_rule and step.get("entities"):
                    raise Unsupported("depends on entities, and a flow starts on an intent alone.")
                yield [Move("intent", str(each["intent"])) for each in step.get("or", [step])]
            elif "action" in step:
                if step["action"] not in (open_form, "action_listen"):
                    yield [Move("action", str(step["action"]))]
            elif "active_loop" in step:
                open_form = step["active_loop"]
            elif "slot_was_set" in step:
                if conditions := _conditions(step["slot_was_set"]):
                    yield [Move("if", "\n".join(conditions))]
            else:
                raise Unsupported(f"has a '{next(iter(step), '')}' step, which a flow cannot express.")

    def _plant(self, item: Item, path: list[Move]) -> None:
        intent, rest = path[0].name, path[1:]
        if intent in OWN_HANDLING or intent in YES_AND_NO:
            raise Unsupported(f"was left out: Deskhand handles '{intent}' itself.")
        if rest and rest[-1].name in self._submissions:
            rest += self._submissions[rest[-1].name]
        tree = self.trees.setdefault(intent, Tree(item))
        for at, move in enumerate(rest):
            if move.kind == "intent" and not (at and self._asks(rest[at - 1])):
                self._plant(item, rest[at:])  # The bot asked nothing, so this is a new request.
                return
            rival = next(iter(tree.branches), move)
            if move not in tree.branches and rival != move and (rival.kind != move.kind or move.kind == "action"):
                first = tree.branches[rival].item
                raise Unsupported(f"goes another way than {first.file}:{first.line}, from '{move.name}' on.")
            tree = tree.branches.setdefault(move, Tree(item))

    def _asks(self, move: Move) -> bool:
        response = self._domain.response(move.name, {}) or {}
        return move.kind == "action" and (response.get("text", "").rstrip().endswith("?") or "buttons" in response)


def _conditions(slots: Any) -> list[str]:
    pairs = [pair for each in listed(slots) for pair in (each.items() if isinstance(each, dict) else [(each, True)])]
    return [
        name if value is True else f"not {name}" if value in (None, False) else f"{name} is {as_text(value)}"
        for name, value in pairs
        if name != "requested_slot"
    ]
