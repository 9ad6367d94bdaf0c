"""Staff: the FAQ."""

from dataclasses import asdict
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response, UploadFile
from pydantic import BaseModel, ConfigDict, Field

from bot.web.access import STAFF_ONLY, App, StaffUpload
from bot.web.api.fields import PageSize, Position
from knowledge_base.faq.entries import LONGEST_QUESTION, Audience, Entry
from knowledge_base.faq.store import FaqImport

Words = Annotated[str, Query(max_length=LONGEST_QUESTION)]
MEDIA_TYPES = {
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
router = APIRouter(prefix="/faqs", tags=["faq"], dependencies=[STAFF_ONLY], route_class=StaffUpload)


class NewEntry(BaseModel):
    # A misspelt "audience" must not publish a draft.
    model_config = ConfigDict(extra="forbid")

    id: int | None = Field(None, description="Ignored, so that an entry can be sent back as it came.")
    questions: tuple[str, ...] = Field(description="The wordings of one question.")
    answer: str
    audience: Audience = "public"
    url: str | None = None
    follow_ups: tuple[str, ...] = Field((), description="Buttons: another entry's question, or 'label -> question'.")
    button_only: bool = False

    def as_entry(self) -> Entry:
        return Entry(**self.model_dump(exclude={"id"}))


class StoredEntry(NewEntry):
    id: int


@router.post("/import")
def import_faq(file: UploadFile, app: App, preview: bool = False, replace: bool = False) -> FaqImport:
    """Adds or updates entries from a CSV, TSV or XLSX file, whole or not at all. Answers once they can be asked.

    `preview` changes nothing. `replace` also removes the entries that are not in the file.
    """
    return app.faq.store.import_file(file.filename or "", file.file.read(), preview, replace)


@router.get("/export", response_class=Response)
def export_faq(app: App, format: Literal["csv", "tsv", "xlsx"] = "csv") -> Response:
    headers = {"Content-Disposition": f'attachment; filename="faq.{format}"'}
    return Response(app.faq.store.export(f".{format}"), media_type=MEDIA_TYPES[format], headers=headers)


@router.get("")
def list_entries(app: App, q: Words = "", limit: PageSize = 100, offset: Position = 0) -> list[StoredEntry]:
    """Newest first. `q` keeps the entries that have all its words."""
    return [StoredEntry(id=id, **asdict(entry)) for id, entry in app.faq.store.find(q)[offset : offset + limit]]


@router.post("", status_code=201)
def add_entry(body: NewEntry, app: App) -> StoredEntry:
    return get_entry(app.faq.store.add(body.as_entry()), app)


@router.get("/{entry_id}")
def get_entry(entry_id: int, app: App) -> StoredEntry:
    return StoredEntry(id=entry_id, **asdict(app.faq.store.get(entry_id)))


@router.put("/{entry_id}")
def replace_entry(entry_id: int, body: NewEntry, app: App) -> StoredEntry:
    """Without an `audience` it keeps its own, so that an edit cannot publish it."""
    if "audience" not in body.model_fields_set:
        body.audience = app.faq.store.get(entry_id).audience
    app.faq.store.update(entry_id, body.as_entry())
    return get_entry(entry_id, app)


@router.delete("/{entry_id}", status_code=204)
def delete_entry(entry_id: int, app: App) -> None:
    app.faq.store.remove(entry_id)
