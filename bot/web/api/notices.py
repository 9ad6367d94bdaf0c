"""Staff: notices on products and topics."""

from dataclasses import asdict
from datetime import UTC, datetime
from typing import Literal

from fastapi import APIRouter
from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from bot.web.access import STAFF_ONLY, App, Id
from knowledge_base.notices import Notice

router = APIRouter(prefix="/notices", tags=["notices"], dependencies=[STAFF_ONLY])


class NewNotice(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: str | None = Field(None, description="Ignored, so that a notice can be sent back as it came.")
    text: str
    products: tuple[str, ...] = ()
    topics: tuple[str, ...] = Field((), description="Words or phrases.")
    mode: Literal["before", "instead"] = Field("before", description="In front of the answer, or in its place.")
    ends_at: AwareDatetime | None = Field(
        None, gt=datetime(2000, 1, 1, tzinfo=UTC), lt=datetime(3000, 1, 1, tzinfo=UTC)
    )

    def as_notice(self) -> Notice:
        ends_at = self.ends_at.timestamp() if self.ends_at else None
        return Notice(self.text, self.products, self.topics, self.mode, ends_at)


class StoredNotice(NewNotice):
    id: str


def _stored(id: str, notice: Notice) -> StoredNotice:
    ends_at = datetime.fromtimestamp(notice.ends_at, UTC) if notice.ends_at else None
    return StoredNotice(id=id, **asdict(notice) | {"ends_at": ends_at})


@router.get("")
def list_notices(app: App) -> list[StoredNotice]:
    """Newest first, with those that have ended."""
    return [_stored(id, notice) for id, notice in app.notices.store.all().items()]


@router.post("", status_code=201)
def add_notice(body: NewNotice, app: App) -> StoredNotice:
    return get_notice(app.notices.store.add(body.as_notice()), app)


@router.get("/{notice_id}")
def get_notice(notice_id: Id, app: App) -> StoredNotice:
    return _stored(notice_id, app.notices.store.get(notice_id))


@router.put("/{notice_id}")
def replace_notice(notice_id: Id, body: NewNotice, app: App) -> StoredNotice:
    app.notices.store.update(notice_id, body.as_notice())
    return get_notice(notice_id, app)


@router.delete("/{notice_id}", status_code=204)
def delete_notice(notice_id: Id, app: App) -> None:
    app.notices.store.remove(notice_id)
