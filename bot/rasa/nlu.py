"""A project's training data: examples for each intent, and the words and patterns for each entity."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import regex

from bot.intents.importing import LONGEST_EXAMPLE, LONGEST_NAME
from bot.rasa.project import Item, Project
from dialogues.flows.located import Fields, Items, Text

ANNOTATION = re.compile(r"\[([^\]]+)\](?:\(([^:)]+)(?::([^)]+))?\)|(\{[^}]*\})|(\[\{[^\]]*\]))")
KINDS = ("intent", "lookup", "regex", "synonym")


@dataclass
class Nlu:
    examples: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    terms: dict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    patterns: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    places: dict[str, Item] = field(default_factory=dict)
    """Where each intent is."""


def read_nlu(project: Project) -> Nlu:
    nlu, by_kind = Nlu(), defaultdict(list)
    for item in project.items("nlu"):
        kind = next((key for key in KINDS if isinstance(item.node, Fields) and key in item.node), None)
        if kind and isinstance(item.node[kind], Text) and 0 < len(item.node[kind]) <= LONGEST_NAME:
            by_kind[kind].append((str(item.node[kind]), item))
        else:
            project.note(item, f"This is not a named {', '.join(KINDS[:-1])} or {KINDS[-1]}.")
    for name, item in by_kind["intent"]:
        _add_intent(project, nlu, name, item)
    for name, item in by_kind["lookup"]:
        nlu.terms[name] |= {str(text): str(text) for text in _examples(project, item)}
    for name, item in by_kind["regex"]:
        _add_patterns(project, nlu, name, item)
    for value, item in by_kind["synonym"]:
        phrases = {str(text): value for text in (value, *_examples(project, item))}
        owners = [terms for terms in nlu.terms.values() if phrases.keys() & {*terms, *terms.values()}]
        for terms in owners:
            terms |= phrases
        if not owners:
            project.note(item, f"The synonym '{value}' belongs to no entity in the examples or look-up tables.")
    return nlu


def _add_intent(project: Project, nlu: Nlu, name: str, item: Item) -> None:
    for text in _examples(project, item):
        try:
            annotations = [(match[1], each) for match in ANNOTATION.finditer(text) for each in _annotations(match)]
            terms = [(str(each["entity"]), words, str(each.get("value") or words)) for words, each in annotations]
        except (ValueError, KeyError, TypeError):
            project.note(item, "This example's annotation is not valid, so it was left out.", text)
            continue
        if len(text) > LONGEST_EXAMPLE:
            project.note(item, f"This example is longer than {LONGEST_EXAMPLE:,} characters.", text)
            continue
        if any(each.keys() & {"role", "group"} for _, each in annotations):
            project.note(item, f"The roles and groups of entities in '{name}' were dropped.")
        for entity, words, value in terms:
            nlu.terms[entity][words] = value
        nlu.examples[name].append(ANNOTATION.sub(r"\1", text))
        nlu.places.setdefault(name, item)


def _annotations(match: re.Match[str]) -> list[dict[str, Any]]:
    if match[2]:
        is_link = (match[3] or "").startswith("//")
        return [] if is_link else [{"entity": match[2], "value": match[3]}]
    return [json.loads(match[4])] if match[4] else json.loads(match[5])


def _add_patterns(project: Project, nlu: Nlu, name: str, item: Item) -> None:
    declared = {
        str(next(iter(each.node), "") if isinstance(each.node, Fields) else each.node)
        for each in project.items("entities")
    }
    if name not in declared | nlu.terms.keys():
        project.note(item, f"The pattern '{name}' names no entity, and intents are learned without patterns.")
        return
    for text in _examples(project, item):
        try:
            nlu.patterns[name].append(regex.compile(str(text)).pattern)
        except regex.error as error:
            project.note(item, f"This is not a regular expression: {error}.", text)


def _examples(project: Project, item: Item) -> Iterator[Text]:
    given = item.node.get("examples")
    if isinstance(given, Items):
        texts = [each.get("text") if isinstance(each, Fields) else each for each in given]
        lines = [(each.line, f"- {each}") for each in texts if isinstance(each, Text)]
    else:
        lines = list(enumerate(given.split("\n"), given.line + 1)) if isinstance(given, Text) else []
    if not any(line.strip() for _, line in lines):
        project.note(item, "It has no examples.")
    for number, line in lines:
        text = Text(line.strip()[1:].strip())
        text.line = number
        if line.strip() and not line.strip().startswith("-"):
            project.note(item, "This line does not start with a dash, so it was left out.", text)
        elif text:
            yield text
