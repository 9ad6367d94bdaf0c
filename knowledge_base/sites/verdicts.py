"""Decides, from a whole crawl, which pages change and which go. A page alone cannot show that the site is down."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from knowledge_base.sites.scope import Scope

# When most of a site vanishes at once, it is more likely broken than emptied. It gets this long to come back.
GRACE_SECONDS = 24 * 3600
FEW_PAGES = 2
STAND_IN = "Several pages show this same text, as they would in an outage."

Page = Any
"""A row of `site_pages`."""


@dataclass(frozen=True)
class Verdict:
    action: Literal["store", "keep", "remove", "hold"]
    """A page that is held is missing, and is removed if it stays so."""
    outcome: str
    note: str | None


def verdicts(pages: Sequence[Page], scope: Scope, now: float) -> dict[int, Verdict]:
    decided = _of_read_pages([page for page in pages if page.outcome == "read"])
    by_url = {page.url: page for page in pages}
    detours = Counter(scope.spelled(page.found["target"]) for page in pages if _is_detour(page, by_url, scope))
    for url, count in detours.items():
        if count > 1 and (target := by_url.get(url or "")) and target.outcome == "read":
            decided[target.id] = Verdict("keep", "failed", STAND_IN)
    for page in pages:
        if page.outcome != "read":
            goes = page.outcome in ("gone", "skipped") or (page.outcome == "moved" and _has_moved(page, by_url, scope))
            decided[page.id] = Verdict("remove" if goes else "keep", page.outcome, page.note)

    known = [page for page in pages if page.document_id and scope.keeps(page.url)]
    still_said = {page.found["fingerprint"] for page in pages if decided[page.id].outcome == "read"}
    lost = [page for page in known if decided[page.id].action == "remove" and page.fingerprint not in still_said]
    if len(lost) > max(FEW_PAGES, len(known) / 2):
        for page in lost:
            if now - (page.missing_since or now) < GRACE_SECONDS:
                decided[page.id] = Verdict("hold", decided[page.id].outcome, decided[page.id].note)
    return decided


def _of_read_pages(pages: Sequence[Page]) -> dict[int, Verdict]:
    alike = defaultdict(list)
    for page in pages:
        alike[page.found["fingerprint"]].append(page)
    decided = {}
    for fingerprint, group in alike.items():
        earlier = {page.fingerprint for page in group if page.document_id}
        if len(earlier) > 1 and fingerprint not in earlier:
            stand_in = Verdict("keep", "failed", STAND_IN)
            decided |= {page.id: stand_in for page in group}
            continue
        first, *copies = sorted(
            group, key=lambda page: (page.fingerprint != fingerprint, not page.fingerprint, page.id)
        )
        decided[first.id] = Verdict("store" if first.is_staged else "keep", "read", None)
        decided |= {page.id: Verdict("remove", "skipped", f"It says the same as {first.url}.") for page in copies}
    return decided


def _is_detour(page: Page, by_url: dict[str, Page], scope: Scope) -> bool:
    return bool(page.document_id) and page.outcome == "moved" and not _has_moved(page, by_url, scope)


def _has_moved(page: Page, by_url: dict[str, Page], scope: Scope) -> bool:
    """A temporary redirect to a page never seen before is what maintenance looks like."""
    permanent, last, passed = True, page, set()
    while last and last.outcome == "moved" and last.id not in passed:
        passed.add(last.id)
        permanent &= last.found["permanent"]
        last = by_url.get(scope.spelled(last.found["target"]) or "")
    if last is None or last.outcome in ("gone", "skipped"):
        return permanent
    if last.outcome != "read":
        return False
    return permanent or bool(last.document_id) or last.found["fingerprint"] == page.fingerprint
