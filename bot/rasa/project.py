"""A Rasa project's files, by their top-level keys, and the notes on what could not be carried over."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bot.errors import Refused
from dialogues.flows.errors import BadYaml
from dialogues.flows.located import Fields, Items, load
from knowledge_base.documents.text import decoded
from knowledge_base.errors import KnowledgeError

LARGEST_FILE = 5 * 2**20
LISTS, MAPS = ("nlu", "rules", "stories", "intents", "entities", "actions"), ("responses", "slots", "forms")
LEFT_BEHIND = {
    "action_endpoint": "Set DESKHAND_ACTION_URL to this address, and DESKHAND_ACTION_TOKEN to its token.",
    "pipeline": "The pipeline is not used. Entities are found by the words and patterns in the training data.",
    "policies": "Policies are not used. Rules and stories become flows.",
    "session_config": "Sessions are not configurable. An open flow lapses after a day.",
    "flows": "Rasa Pro's flows are not supported.",
}


@dataclass(frozen=True, order=True)
class Note:
    file: str
    line: int
    text: str


@dataclass(frozen=True)
class Item:
    file: str
    line: int
    name: str
    """Its key, in a section that is a mapping."""
    node: Any


class Project:
    def __init__(self, folder: Path) -> None:
        self.notes: set[Note] = set()
        self._items: dict[str, list[Item]] = defaultdict(list)
        for path in _yaml_files(folder):
            name = path.relative_to(folder).as_posix()
            try:
                self._read(name, path)
            except BadYaml as error:
                self.notes.add(Note(name, error.line, f"The file was left out. {error.cause}"))
            except (KnowledgeError, OSError, Refused) as error:
                self.notes.add(Note(name, 1, f"The file was left out. {error}"))
        if not self._items:
            causes = "".join(f"\n{note.file}:{note.line}: {note.text}" for note in sorted(self.notes)[:5])
            raise Refused(f"{folder} holds no Rasa 3.x data. Give the folder that has domain.yml and data/.{causes}")

    def items(self, key: str) -> list[Item]:
        return self._items.get(key, [])

    def note(self, item: Item, text: str, node: Any = None) -> None:
        self.notes.add(Note(item.file, getattr(node, "line", item.line), text))

    def _read(self, name: str, path: Path) -> None:
        if path.stat().st_size > LARGEST_FILE:
            raise Refused(f"It is larger than {LARGEST_FILE >> 20} MB.")
        if path.name.startswith("test_"):
            raise Refused("Test stories are not imported. Write conversation tests instead.")
        root = load(decoded(path.read_bytes()))
        if not isinstance(root, Fields) or not root.keys() & {*LISTS, *MAPS, *LEFT_BEHIND}:
            if root:
                raise Refused("It holds no training data.")
            return
        for key, node in root.items():
            if key in LISTS and isinstance(node, Items):
                self._items[key] += [Item(name, each.line, "", each) for each in node]
            elif key in MAPS and isinstance(node, Fields):
                self._items[key] += [Item(name, each.line, str(each), node[each]) for each in node]
            elif key != "version" and node:
                self.notes.add(Note(name, key.line, LEFT_BEHIND.get(key, f"'{key}' was not carried over.")))


def _yaml_files(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name in ("node_modules", "site-packages"):
            continue
        if path.is_dir() and not path.is_symlink():
            yield from _yaml_files(path)
        elif path.suffix.lower() in (".yml", ".yaml") and path.is_file():
            yield path
