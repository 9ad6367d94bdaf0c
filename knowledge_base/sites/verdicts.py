"""Decides, from a whole crawl, which pages change and which go. A page alone cannot show that the site is down."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from knowledge_base.sites.scope import Scope
from knowledge_base.sites.walls import SHORT_WORDS

# When most of a site vanishes at once, it is more likely broken than emptied. It gets this long to come back.
GRACE_SECONDS = 24 * 3600
FEW_PAGES = 2

Page = Any
"""A row of `site_pages`."""


@dataclass(frozen=True)
class Verdict:
    action: Literal["store", "keep", "remove", "hold"]
    """A page that is held is missing, and is removed if it stays so."""
    outcome: str
    note: str | None


def verdicts(pages: Sequence[Page], scope: Scope, now: float) -> dict[int, Verdict]:
    by_url = {page.url: page for page in pages}
    read = [page for page in pages if page.outcome == "read"]
    stand_ins = _stand_ins(read, [page for page in pages if _is_detour(page, by_url, scope)], scope)
    decided = _of_read_pages([page for page in read if page.id not in stand_ins])
    for page in pages:
        if page.id in stand_ins:
            decided[page.id] = Verdict("keep", "failed", "Several pages show this in their place, as in an outage.")
        elif page.outcome != "read":
            goes = page.outcome in ("gone", "skipped") or (page.outcome == "moved" and _has_moved(page, by_url, scope))
            decided[page.id] = Verdict("remove" if goes else "keep", page.outcome, page.note)

    known = [page for page in pages if page.document_id and scope.keeps(page.url)]
    still_said = {page.found["fingerprint"] for page in read if decided[page.id].outcome == "read"}
    lost = [page for page in known if page.fingerprint not in still_said and _loses_text(page, decided[page.id])]
    if len(lost) > max(FEW_PAGES, len(known) / 2):
        # What is left of a short page may be the same stand-in.
        short = [page for page in known if decided[page.id].action == "store" and page.found["words"] < SHORT_WORDS]
        for page in [*lost, *short]:
            if now - (page.missing_since or now) < GRACE_SECONDS:
                verdict = decided[page.id]
                decided[page.id] = Verdict(
                    "hold", verdict.outcome, verdict.note or "Its new text may be an outage's, so it waits."
                )
    return decided


def inherited_audiences(pages: Sequence[Page], scope: Scope) -> dict[int, str]:
    """By id, the new pages that a hidden page redirects to, or that show its text. They are hidden too."""
    by_url, hidden = {page.url: page for page in pages}, [page for page in pages if page.own_audience]
    by_text = {page.fingerprint: page.own_audience for page in hidden}
    by_id = {last.id: page.own_audience for page in hidden if (last := _destination(page, by_url, scope)[0])}
    new = [page for page in pages if page.outcome == "read" and not page.document_id]
    return {page.id: own for page in new if (own := by_id.get(page.id) or by_text.get(page.found["fingerprint"]))}


def _stand_ins(read: Sequence[Page], detours: Sequence[Page], scope: Scope) -> set[int]:
    """Pages that show one new text or title where several stood, or that several are sent to for the time being."""
    short = [page for page in read if page.found["title"] and page.found["words"] < SHORT_WORDS]
    found = set()
    for trait, candidates in (("fingerprint", read), ("title", short)):
        for value, group in _grouped(candidates, trait).items():
            earlier = {getattr(page, trait) for page in group if page.document_id}
            if len(earlier) > 1 and value not in earlier:
                found |= {page.id for page in group}
    targets = Counter(scope.spelled(page.found["target"]) for page in detours)
    return found | {page.id for page in read if targets[page.url] > 1}


def _grouped(pages: Sequence[Page], trait: str) -> dict[str, list[Page]]:
    groups = defaultdict(list)
    for page in pages:
        groups[page.found[trait]].append(page)
    return groups


def _loses_text(page: Page, verdict: Verdict) -> bool:
    return verdict.action == "remove" or (verdict.action == "store" and 3 * page.found["words"] < page.words)


def _of_read_pages(pages: Sequence[Page]) -> dict[int, Verdict]:
    """Of pages that say the same, one is kept: by preference one that needs no new embedding."""
    decided = {}
    for fingerprint, group in _grouped(pages, "fingerprint").items():
        first, *copies = sorted(
            group, key=lambda page: (page.fingerprint != fingerprint, not page.fingerprint, page.id)
        )
        decided[first.id] = Verdict("store" if first.is_staged else "keep", "read", None)
        decided |= {page.id: Verdict("remove", "skipped", f"It says the same as {first.url}.") for page in copies}
    return decided


def _is_detour(page: Page, by_url: dict[str, Page], scope: Scope) -> bool:
    return bool(page.document_id) and page.outcome == "moved" and not _has_moved(page, by_url, scope)


def _destination(page: Page, by_url: dict[str, Page], scope: Scope) -> tuple[Page | None, bool]:
    """Where its redirects end, and whether all are permanent."""
    permanent, last, passed = True, page, set()
    while last and last.outcome == "moved" and last.id not in passed:
        passed.add(last.id)
        permanent &= last.found["permanent"]
        last = by_url.get(scope.spelled(last.found["target"]) or "")
    return last, permanent


def _has_moved(page: Page, by_url: dict[str, Page], scope: Scope) -> bool:
    """A temporary redirect to a page never seen before is what maintenance looks like."""
    last, permanent = _destination(page, by_url, scope)
    if last is None or last.outcome in ("gone", "skipped"):
        return permanent
    if last.outcome != "read":
        return False
    return permanent or bool(last.document_id) or last.found["fingerprint"] == page.fingerprint
