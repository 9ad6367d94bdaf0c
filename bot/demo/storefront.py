"""The sample shop's pages: a storefront with the widget, and the documents behind its answers."""

from pathlib import Path

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import FileResponse
from fastapi.templating import Jinja2Templates
from markdown_it import MarkdownIt

from bot.demo import DOCUMENTS

SUGGESTIONS = (
    "How long does delivery take?",
    "How do I remove the battery?",
    "Can I ride in the rain?",
    "How long is the battery warranty?",
)
TASKS = ("Where is my order?", "I want to return my bike", "My bike won’t switch on")
TITLES = {
    "bikes.md": "Our bikes",
    "owners-manual.pdf": "Owner’s manual",
    "delivery.md": "Delivery",
    "returns.md": "Returns and refunds",
    "warranty.md": "Warranty",
    "payment.md": "Prices and payment",
    "contact.md": "Contact and opening hours",
}
MARKDOWN = MarkdownIt("commonmark", {"html": False})
templates = Jinja2Templates(Path(__file__).parent / "templates")
templates.env.globals.update(suggestions=SUGGESTIONS, tasks=TASKS, documents=TITLES)
router = APIRouter(include_in_schema=False)


@router.get("/")
def storefront(request: Request) -> Response:
    return templates.TemplateResponse(request, "storefront.html")


@router.get("/documents/{name}")
def document(request: Request, name: str) -> Response:
    if name not in TITLES:
        raise HTTPException(404, "The sample shop has no such document. Its front page lists them all.")
    path = DOCUMENTS / name
    if path.suffix == ".pdf":
        return FileResponse(path)
    page = {"title": TITLES[name], "content": MARKDOWN.render(path.read_text("utf-8"))}
    return templates.TemplateResponse(request, "document.html", page)
