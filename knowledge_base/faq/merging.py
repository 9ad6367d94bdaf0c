"""Works out what an import would change."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from knowledge_base.faq.entries import Entry, wording_key
from knowledge_base.faq.files import Incoming

OPTIONAL_FIELDS = frozenset({"audience", "url", "follow_ups", "button_only"})


@dataclass(frozen=True)
class Changes:
    added: list[Entry] = field(default_factory=list)
    updated: dict[int, Entry] = field(default_factory=dict)
    removed: dict[int, Entry] = field(default_factory=dict)

    @property
    def written(self) -> list[Entry]:
        return [*self.added, *self.updated.values()]


def merged(existing: Mapping[int, Entry], incoming: Sequence[Incoming], remove_others: bool) -> Changes:
    """An incoming entry updates the one that it shares a wording with. No wording ends up in two entries."""
    owners = {wording_key(question): id for id, entry in existing.items() for question in entry.questions}
    named = {wording_key(question) for each in incoming for question in each.entry.questions}
    published = {entry.answer for entry in existing.values() if entry.audience == "public"}
    changes, untouched = Changes(), dict(existing)

    def unnamed(entry: Entry) -> tuple[str, ...]:
        return tuple(question for question in entry.questions if wording_key(question) not in named)

    for each in incoming:
        new = each.entry
        ids = [owners[key] for key in map(wording_key, new.questions) if key in owners]
        id = next((id for id in ids if id in untouched), None)
        if ids:
            new = _filled_in(each, [existing[own] for own in (id or ids[0], *ids)], published)
        if id is None:
            changes.added.append(new)
            continue
        old = untouched.pop(id)
        if "questions" not in each.stated and not remove_others:
            given = {wording_key(question): question for question in new.questions}
            kept = [
                given.pop(key, own) for own in old.questions if (key := wording_key(own)) in given or key not in named
            ]
            new = replace(new, questions=(*kept, *given.values()))
        if new != old:
            changes.updated[id] = new
    for id, old in untouched.items():
        if remove_others or not unnamed(old):
            changes.removed[id] = old
        elif unnamed(old) != old.questions:
            changes.updated[id] = replace(old, questions=unnamed(old))
    return changes


def _filled_in(incoming: Incoming, sharing: Sequence[Entry], published: Collection[str]) -> Entry:
    """What the file leaves out comes from the first entry that shares a wording with it, also if it is split off."""
    kept = {name: getattr(sharing[0], name) for name in OPTIONAL_FIELDS - incoming.stated}
    # A row that joins a public entry and a hidden one may carry the hidden one's answer.
    if "audience" in kept and incoming.entry.answer not in published:
        kept["audience"] = next((old.audience for old in sharing if old.audience != "public"), "public")
    return replace(incoming.entry, **kept)
