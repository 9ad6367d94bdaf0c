"""The analytics page. Its charts are SVG, drawn by the template."""

from fastapi import APIRouter, Response

from bot.analytics.counting import OUTCOMES
from bot.analytics.days import PERIODS
from bot.analytics.report import report
from bot.web.access import STAFF_ONLY, App, Staff
from bot.web.api.analytics import Days
from bot.web.console.pages import ConsoleRoute, render_with_navigation
from dialogues.states import HANDOFF_KINDS

# About 100 ms of counting. A busier shop's days are left to the background job.
MOST_TO_COUNT = 500
router = APIRouter(route_class=ConsoleRoute, dependencies=[STAFF_ONLY])


@router.get("/analytics")
def analytics_page(app: App, staff: Staff, days: Days = 30) -> Response:
    period = app.analytics.days(days, MOST_TO_COUNT)
    behind = sum(not day.is_current for day in period)
    if behind:
        app.background.schedule.hurry("analytics")
    return render_with_navigation(
        "analytics.html",
        app,
        staff,
        report=report(period),
        days=days,
        behind=behind,
        zone=app.analytics.zone(),
        PERIODS=PERIODS,
        OUTCOMES=OUTCOMES,
        REASONS=HANDOFF_KINDS,
        duration=duration,
    )


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "\N{EN DASH}"
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
