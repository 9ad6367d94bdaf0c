"""Staff: the shop's documents."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, Query, Request, UploadFile
from pydantic import AfterValidator, BaseModel

from bot.web.access import STAFF_ONLY, App, Id, StaffUpload
from bot.web.api.fields import PageSize, Position, RowNumber
from knowledge_base.contents import StoredSection, contents_of
from knowledge_base.errors import KnowledgeError
from knowledge_base.labels import cited_address, product_name
from knowledge_base.library import LARGEST_FILE, Audience, Document, Version

Product = Annotated[str | None, AfterValidator(product_name)]
Address = Annotated[str | None, AfterValidator(cited_address)]
NameSearch = Annotated[str, Query(max_length=200, pattern=r"^[^\x00]*$")]
router = APIRouter(prefix="/documents", tags=["documents"], dependencies=[STAFF_ONLY], route_class=StaffUpload)


class DocumentSettings(BaseModel, extra="forbid"):
    """What is left out stays as it is. null clears the product or the address."""

    audience: Audience = "public"
    product: Product = None
    url: Address = None


async def _refuse_stray_settings(request: Request) -> None:
    """A misspelt or misplaced "audience" must not publish a draft."""
    fields = (await request.form()).keys() - {"file", *DocumentSettings.model_fields}
    if stray := sorted({*fields, *request.query_params}):
        raise KnowledgeError(
            f"{stray[0][:40]!a} is not taken here. Send file, audience, product and url as form fields."
        )


@router.post("", status_code=202, dependencies=[Depends(_refuse_stray_settings)])
def add_document(
    file: UploadFile,
    app: App,
    audience: Annotated[Audience | None, Form()] = None,
    product: Annotated[Product, Form()] = None,
    url: Annotated[Address, Form()] = None,
) -> Document:
    """Queues a file. It replaces the document of the same name once it is read, and keeps the settings not given."""
    given = {"audience": audience, "product": product, "url": url}
    labels = DocumentSettings.model_validate({name: value for name, value in given.items() if value})
    content = file.file.read(LARGEST_FILE + 1)
    document = app.library.add(file.filename or "", content, **labels.model_dump(exclude_unset=True))
    app.background.ingestion.put(document.version)
    return document


@router.get("")
def list_documents(app: App, limit: PageSize = 100, offset: Position = 0, q: NameSearch = "") -> list[Document]:
    """Files before sites' pages, and the latest first. `q` keeps those whose names hold each of its words."""
    return app.library.page(limit, offset, q)


@router.get("/{document_id}")
def get_document(document_id: Id, app: App) -> Document:
    return app.library.get(document_id)


@router.patch("/{document_id}")
def change_document(document_id: Id, body: DocumentSettings, app: App) -> Document:
    return app.library.label(document_id, **body.model_dump(exclude_unset=True))


@router.delete("/{document_id}", status_code=204)
def delete_document(document_id: Id, app: App) -> None:
    """Deletes every version. From now on nothing of it is said."""
    app.library.delete(document_id)


@router.get("/{document_id}/sections")
def list_sections(document_id: Id, app: App, limit: PageSize = 100, offset: Position = 0) -> list[StoredSection]:
    """The sections and passages of the version that answers."""
    return contents_of(app.engine, app.library.get(document_id).id, limit, offset)


@router.get("/{document_id}/versions")
def list_versions(document_id: Id, app: App) -> list[Version]:
    return app.library.versions_of(document_id)


@router.post("/{document_id}/versions/{version_id}/restore", status_code=202)
def restore_version(document_id: Id, version_id: RowNumber, app: App) -> Document:
    document = app.library.restore(document_id, version_id)
    app.background.ingestion.put(document.version)
    return document
