"""What an imported Rasa project shares between its flows: responses, slots and the words for entities."""

import json
from contextlib import suppress
from functools import cached_property
from typing import Any

import regex
from pydantic import BaseModel

from dialogues.flows.templates import Values, as_text

LONGEST_TERM = 8
WORD = regex.compile(r"\w+")


class Domain(BaseModel):
    responses: dict[str, list[dict[str, Any]]] = {}
    slots: dict[str, dict[str, Any]] = {}
    forms: dict[str, dict[str, Any]] = {}
    terms: dict[str, dict[str, str]] = {}
    """By entity, each phrase and the value that it stands for."""
    patterns: dict[str, list[str]] = {}

    @cached_property
    def initial(self) -> dict[str, Any]:
        return {name: slot.get("initial_value") for name, slot in self.slots.items()}

    @cached_property
    def _by_words(self) -> dict[tuple[str, ...], list[tuple[str, str]]]:
        index: dict[tuple[str, ...], list[tuple[str, str]]] = {}
        for entity, terms in self.terms.items():
            for phrase, value in terms.items():
                index.setdefault(tuple(map(str.casefold, WORD.findall(phrase))), []).append((entity, value))
        return index

    def entities(self, text: str) -> list[dict[str, Any]]:
        """In Rasa's form. Where phrases overlap, the longest wins."""
        words, found, taken = list(WORD.finditer(text)) if self.terms else [], [], 0
        for at, first in enumerate(words):
            for stop in range(min(len(words), at + LONGEST_TERM), at, -1):
                meanings = self._by_words.get(tuple(word[0].casefold() for word in words[at:stop]))
                if meanings and at >= taken:
                    found += [(entity, value, first.start(), words[stop - 1].end()) for entity, value in meanings]
                    taken = stop
        for entity, patterns in self.patterns.items():
            for pattern in patterns:
                with suppress(TimeoutError):
                    matches = regex.finditer(pattern, text, regex.IGNORECASE, timeout=0.1)
                    found += [(entity, match[0], match.start(), match.end()) for match in matches if match[0]]
        unique = sorted(dict.fromkeys(found), key=lambda each: each[2])
        return [dict(zip(("entity", "value", "start", "end"), each, strict=True)) for each in unique]

    def slots_for(self, entity: str) -> list[str]:
        return [
            name
            for name, slot in self.slots.items()
            if any(each.get("entity") == entity and not each.get("conditions") for each in slot.get("mappings", []))
        ]

    def response(self, name: str, values: Values) -> dict[str, Any] | None:
        """The first variant whose conditions hold, or else the first that has none."""

        def applies(variant: dict[str, Any]) -> bool:
            return all(
                as_text(values.get(each.get("name"))).casefold() == as_text(each.get("value")).casefold()
                for each in variant.get("condition", [])
            )

        variants = [each for each in self.responses.get(name, []) if applies(each)]
        return min(variants, key=lambda each: ("channel" in each, not each.get("condition")), default=None)


def read_payload(payload: str) -> tuple[str, dict[str, Any]]:
    """The intent and entities in a button's `/inform{"city": "Oslo"}`. The intent is empty for ordinary text."""
    match = regex.match(r"/([\w/-]+)[^{]*(\{.*\})?", payload, regex.DOTALL)
    with suppress(ValueError):
        return (match[1], json.loads(match[2] or "{}")) if match else ("", {})
    return match[1], {}
