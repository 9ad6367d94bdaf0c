"""Admins: the figures on the analytics page, and their export."""

from dataclasses import astuple, fields
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from bot.analytics.counting import OUTCOMES
from bot.analytics.report import STARS, Figures, Report, SourceUse, report
from bot.web.access import STAFF_ONLY, App
from knowledge_base.spreadsheets import write_table

Days = Annotated[int, Query(ge=1, le=366, description="How many days, ending today.")]
router = APIRouter(prefix="/analytics", tags=["analytics"], dependencies=[STAFF_ONLY])


@router.get("")
def get_analytics(app: App, days: Days = 30) -> Report:
    return report(app.analytics.days(days))


@router.get("/export", response_class=Response)
def export_analytics(app: App, days: Days = 30, table: Literal["days", "sources"] = "days") -> Response:
    """A CSV file with a row for each day, or for each source that was cited."""
    found = report(app.analytics.days(days), most_sources=None)
    if table == "sources":
        columns, rows = [field.name for field in fields(SourceUse)], [astuple(use) for use in found.most_used]
    else:
        reasons = list(found.total.handoffs)
        columns = ["date", *_columns(found.total, reasons)]
        rows = [(day, *_columns(figures, reasons).values()) for day, figures in found.days.items()]
    content = write_table(".csv", columns, (["" if cell is None else str(cell) for cell in row] for row in rows))
    headers = {"Content-Disposition": f'attachment; filename="analytics-{table}.csv"'}
    return Response(content, media_type="text/csv", headers=headers)


def _columns(figures: Figures, reasons: list[str]) -> dict[str, object]:
    return {
        **{name: value for name, value in vars(figures).items() if not isinstance(value, dict)},
        **{f"outcome_{outcome}": figures.outcomes[outcome] for outcome in OUTCOMES},
        **{f"handoffs_{reason}": figures.handoffs.get(reason, 0) for reason in reasons},
        **{f"rated_{stars}": figures.ratings[stars] for stars in STARS},
    }
