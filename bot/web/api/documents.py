"""Staff: the shop's documents."""

from typing import Annotated

from fastapi import APIRouter, Path, UploadFile

from bot.web.access import STAFF_ONLY, App, Id, StaffUpload
from bot.web.api.fields import LARGEST_NUMBER, PageSize, Position
from knowledge_base.library import LARGEST_FILE, Document, Version

router = APIRouter(prefix="/documents", tags=["documents"], dependencies=[STAFF_ONLY], route_class=StaffUpload)


@router.post("", status_code=202)
def add_document(file: UploadFile, app: App) -> Document:
    """Queues a PDF, Markdown or text file. It replaces the document of the same name once it is ready."""
    document = app.library.add(file.filename or "", file.file.read(LARGEST_FILE + 1))
    app.ingestion.put(document.version)
    return document


@router.get("")
def list_documents(app: App, limit: PageSize = 100, offset: Position = 0) -> list[Document]:
    return app.library.page(limit, offset)


@router.get("/{document_id}")
def get_document(document_id: Id, app: App) -> Document:
    return app.library.get(document_id)


@router.delete("/{document_id}", status_code=204)
def delete_document(document_id: Id, app: App) -> None:
    """Deletes every version. From now on nothing of it is said."""
    app.library.delete(document_id)


@router.get("/{document_id}/versions")
def list_versions(document_id: Id, app: App) -> list[Version]:
    return app.library.versions_of(document_id)


@router.post("/{document_id}/versions/{version_id}/restore", status_code=202)
def restore_version(document_id: Id, version_id: Annotated[int, Path(ge=1, le=LARGEST_NUMBER)], app: App) -> Document:
    document = app.library.restore(document_id, version_id)
    app.ingestion.put(document.version)
    return document
