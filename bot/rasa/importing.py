"""Turns a Rasa project into intents, flows and a shared domain. Nothing is stored here."""

import re
from dataclasses import dataclass
from pathlib import Path

from bot.intents.lessons import MOST_EXAMPLES
from bot.rasa.domain import read_domain
from bot.rasa.nlu import Nlu, read_nlu
from bot.rasa.project import Note, Project
from bot.rasa.stories import Forest
from bot.rasa.writing import FlowWriter
from dialogues.flows.domain import Domain
from dialogues.flows.errors import BadYaml
from dialogues.flows.located import Fields
from dialogues.flows.reading import read_flow

PREFIX = "rasa_"
"""Keeps an import from replacing a flow that someone wrote."""
CALLED_BY_RASA = ("action_session_start", "action_restart", "action_validate_slot_mappings", "action_default_fallback")


@dataclass(frozen=True)
class Imported:
    examples: dict[str, list[str]]
    flows: dict[str, str]
    domain: Domain
    notes: list[Note]


def read_project(folder: Path) -> Imported:
    project = Project(folder)
    nlu = read_nlu(project)
    domain, actions = read_domain(project, nlu), set()
    for item in project.items("actions"):
        actions.add(name := str(next(iter(item.node), "") if isinstance(item.node, Fields) else item.node))
        if name in CALLED_BY_RASA:
            project.note(item, f"'{name}' is never called: only a flow's steps call actions.")
    flows = {}
    for start, tree in Forest(project, domain).trees.items():
        for intent in [name for name in nlu.examples if name.startswith(f"{start}/")] or [start]:
            try:
                if source := FlowWriter(project, domain, nlu, actions, intent).write(tree):
                    read_flow(source)
                    flows[PREFIX + re.sub(r"[^\w-]", "_", intent)[:90]] = source
            except BadYaml as error:
                project.note(tree.item, f"The flow for '{intent}' was left out. {error.cause}")
    return Imported(_within_the_limit(project, nlu), flows, domain, sorted(project.notes))


def _within_the_limit(project: Project, nlu: Nlu) -> dict[str, list[str]]:
    """The largest intents give up examples, evenly from their whole lists."""
    examples = {name: list(dict.fromkeys(texts)) for name, texts in nlu.examples.items()}
    most = min(MOST_EXAMPLES, max(map(len, examples.values()), default=0))
    while most > 1 and sum(min(most, len(texts)) for texts in examples.values()) > MOST_EXAMPLES:
        most -= 1
    for name, texts in examples.items():
        if len(texts) > most:
            project.note(nlu.places[name], f"{most} of the {len(texts)} examples of '{name}' were kept.")
            examples[name] = [texts[at * len(texts) // most] for at in range(most)]
    return examples
