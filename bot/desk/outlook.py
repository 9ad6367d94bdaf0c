"""Tells a customer what wait to expect. It promises a time only when recent waits bear one out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

LEAST_WAITS = 3
BACK_TO_BOT = "Ask the bot while I wait"
PLACE_KEPT = "You keep your place in the queue. What would you like to know meanwhile?"
EMAIL_OFFER = "If you'd rather not wait, send your e-mail address and we'll write to you there."
EMAIL_PROMISE = "If you leave, we'll e-mail you our reply."
NOBODY_THERE = "Nobody is at the desk right now, so a reply may take a while."


@dataclass(frozen=True)
class Outlook:
    text: str
    offers_email: bool
    offers_bot: bool


def when_closed(opens: datetime | None) -> str:
    if opens is None:
        return "Our team is away at the moment, and will reply when it is back."
    return f"Our team is away now, and back on {opens:%A} {opens.day} {opens:%B at %H:%M} ({_zone(opens)})."


def when_staffed(ahead: int, waits: Sequence[float]) -> str:
    place = {0: "you're next", 1: "one customer is ahead of you"}.get(ahead, f"{ahead} customers are ahead of you")
    if len(waits) < LEAST_WAITS:
        return f"Our team is online, and {place}."
    minutes = math.ceil(sorted(waits)[len(waits) * 3 // 4] / 60)
    usual = "a minute" if minutes <= 1 else f"{minutes} minutes"
    return f"Our team is online, and {place}. Lately, most replies have come within {usual}."


def _zone(moment: datetime) -> str:
    name = moment.tzname() or ""
    return name if name.isalpha() else f"UTC{name}"
