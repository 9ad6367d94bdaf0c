"""Staff: teach the intent classifier, and try it."""

from typing import Annotated

from fastapi import APIRouter, Path, UploadFile
from pydantic import BaseModel, Field

from bot.intents.classifier import Classification
from bot.intents.importing import LONGEST_EXAMPLE, LONGEST_NAME, read_examples
from bot.web.access import STAFF_ONLY, App
from bot.web.api.fields import MessageText

Name = Annotated[str, Path(max_length=LONGEST_NAME, pattern=r"^[^\x00-\x1f]+$")]
IntentName = Annotated[str, Field(max_length=LONGEST_NAME, pattern=r"^[^\x00-\x20][^\x00-\x1f]*$")]
Phrase = Annotated[str, Field(max_length=LONGEST_EXAMPLE, pattern=r"^[^\x00]*\w[^\x00]*$")]
router = APIRouter(prefix="/intents", tags=["intents"], dependencies=[STAFF_ONLY])


class Intent(BaseModel):
    examples: list[str]
    keywords: list[str]


class NewIntent(BaseModel):
    examples: list[Phrase] = Field(min_length=1)
    keywords: list[Phrase] = Field([], max_length=1_000)


class Text(BaseModel):
    text: MessageText


class Imported(BaseModel):
    intents: int
    examples: int


@router.post("/import")
def import_intents(file: UploadFile, app: App) -> Imported:
    """Adds the examples in a CSV file with the columns text and intent. Answers once they are learned."""
    examples = read_examples(file.file.read(), file.filename or "")
    app.intents.add_examples(examples)
    return Imported(intents=len(examples), examples=sum(map(len, examples.values())))


@router.post("/classify")
def classify(body: Text, app: App) -> Classification:
    """`intent` is null when the text is out of scope."""
    return app.intents.classify(body.text)


@router.get("")
def list_intents(app: App) -> dict[str, Intent]:
    return {
        name: Intent(examples=each.examples, keywords=each.keywords) for name, each in app.intents.lessons().items()
    }


@router.put("/{name:path}", status_code=204)
def replace_intent(name: Name, body: NewIntent, app: App) -> None:
    """Sets an intent's examples and keywords, a built-in one's too."""
    app.intents.replace(name, body.examples, body.keywords)


@router.delete("/{name:path}", status_code=204)
def forget_intent(name: Name, app: App) -> None:
    """Deletes a taught intent, or puts a built-in one back as it came."""
    app.intents.forget(name)
