"""Writes a tree of rules and stories as a flow's YAML."""

import json
from dataclasses import dataclass, field
from typing import Any

import yaml

from bot.intents.lessons import spoken
from bot.rasa.domain import YES_AND_NO, asked_slot, listed, plain_text
from bot.rasa.nlu import Nlu
from bot.rasa.project import Project
from bot.rasa.stories import Move, Tree
from dialogues.flows.choices import has_yes
from dialogues.flows.domain import Domain, read_payload
from dialogues.flows.templates import roots_in, tested_by

ENDINGS = ("action_restart", "action_session_start", "action_deactivate_loop", "action_back")
Steps = list[Any]


@dataclass
class FlowWriter:
    project: Project
    domain: Domain
    nlu: Nlu
    actions: set[str]
    intent: str
    _slots: dict[str, dict[str, Any]] = field(default_factory=dict)

    def write(self, tree: Tree) -> str | None:
        if not (steps := self._steps(tree, None)):
            return None
        triggered = {
            name: mapping.get("value")
            for name, slot in self.domain.slots.items()
            for mapping in slot.get("mappings", [])
            if mapping["type"] == "from_trigger_intent" and self.intent in listed(mapping.get("intent"))
        }
        steps = [{"set": triggered}, *steps] if triggered else steps
        for name in (*triggered, *sorted(roots_in(json.dumps([steps, self._slots])))):
            if name not in self._slots and name not in self.domain.slots:
                self.project.note(tree.item, f"'{{{name}}}' is not a slot, so it will be blank.")
            self._slots.setdefault(name, {})
        flow = {"title": spoken(self.intent).capitalize()[:80], "intents": [self.intent]}
        written = {**flow, **({"slots": self._slots} if self._slots else {}), "steps": steps}
        origin = f"# From {tree.item.file!r}, line {tree.item.line}. Importing again replaces this flow.\n"
        return origin + yaml.safe_dump(written, sort_keys=False, allow_unicode=True, width=120)

    def _steps(self, tree: Tree, form: str | None) -> Steps:
        """`form` has just been filled in."""
        if not tree.branches:
            return []
        move, after = next(iter(tree.branches.items()))
        if move.kind == "if":
            return self._steps(after, form) if len(tree.branches) == 1 else self._conditions(tree, form)
        if move.name in ENDINGS:
            return ["end"]
        if move.name in self.domain.forms:
            return [*self._form(move.name, after), *self._steps(after, move.name)]
        if any(each.kind == "intent" for each in after.branches):
            return self._question(move.name, after)
        is_response = move.name.startswith("utter_") or move.name in self.domain.responses
        return [*self._action(move.name, after, form), *self._steps(after, form if is_response else None)]

    def _action(self, name: str, tree: Tree, form: str | None) -> Steps:
        parent, _, _ = self.intent.partition("/")
        name = f"utter_{self.intent}" if name == f"utter_{parent}" else name  # A retrieval intent's own response.
        if text := plain_text(self.domain, name):
            return [{"say": text}]
        if name.startswith("utter_") and name in self.domain.responses:
            return [{"action": name}]
        if name not in self.actions:
            self.project.note(tree.item, f"'{name}' is neither a response nor a custom action, so it was left out.")
            return []
        if form is None:
            self.project.note(tree.item, f"'{name}' runs unconfirmed. If it changes anything, give it a 'confirm:'.")
            return [{"action": name, "confirm": "no"}]
        names = [each for each in self.domain.forms[form]["required_slots"] if each in self._slots]
        last = self._slots[names[-1]] if names else {}
        if last.get("type") == "yes_no" or has_yes(last.get("choices", ())):
            return [{"action": name, "confirm": "already"}]
        summary = "".join(f"\n- {spoken(each).capitalize()}: {{{each}}}" for each in names)
        return [{"action": name, "confirm": f"Shall I go ahead with this?\n{summary}"}]

    def _form(self, form: str, tree: Tree) -> Steps:
        required, validator = self.domain.forms[form]["required_slots"], f"validate_{form}"
        # A validator may ask for any slot that has a question.
        for name in dict.fromkeys([*required, *(self.domain.slots if validator in self.actions else ())]):
            if slot := asked_slot(self.domain, self.actions, form, name):
                self._slots[name] = slot if name in required else slot | {"always_ask": True}
            elif name in required:
                self.project.note(tree.item, f"Nothing asks for '{name}' in {form}, so a plain question was written.")
                self._slots[name] = {"ask": f"What is the {spoken(name)}?"}
        validation = {"validate": validator} if validator in self.actions else {}
        return [{"ask": list(required), **validation}] if required else []

    def _conditions(self, tree: Tree, form: str | None) -> Steps:
        steps: Steps = []
        for move, after in reversed(tree.branches.items()):
            conditions = move.name.split("\n")
            self._slots = {name: {} for name in tested_by(conditions)} | self._slots
            steps = [
                {"if": conditions, "then": self._steps(after, form) or ["end"], **({"else": steps} if steps else {})}
            ]
        return steps

    def _question(self, response: str, tree: Tree) -> Steps:
        variant = self.domain.response(response, {}) or {}
        titles = {read_payload(each.get("payload") or "")[0]: each["title"] for each in variant.get("buttons", [])}
        answers = {}
        for move, after in tree.branches.items():
            label = titles.get(move.name) or YES_AND_NO.get(move.name) or spoken(move.name).capitalize()
            answers[label] = self._answer(move, after)
        if len(answers) == 1:
            answers["No" if "Yes" in answers else "Something else"] = {"then": ["end"]}
        return [{"choose": variant.get("text") or "Which of these?", "answers": answers}]

    def _answer(self, move: Move, tree: Tree) -> dict[str, Any]:
        like = self.nlu.examples.get(move.name, [])[:10]
        return {**({"like": like} if like else {}), "then": self._steps(tree, None) or ["end"]}
