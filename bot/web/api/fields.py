"""Field types that several routes share."""

from typing import Annotated

from fastapi import Path, Query
from pydantic import AfterValidator, BaseModel, Field

from dialogues.utterance import Role

LONGEST_MESSAGE = 8_000
LARGEST_NUMBER = 2**31 - 1


def _checked(text: str) -> str:
    if "\0" in text:
        raise ValueError("Remove the NUL character")
    if not text.strip():
        raise ValueError("Write something; it cannot be empty")
    return text.strip()


MessageText = Annotated[str, Field(max_length=LONGEST_MESSAGE), AfterValidator(_checked)]
# In an address a character takes up to 12 bytes, and the server reads 64 KB of a request's head.
SearchText = Annotated[str, Query(max_length=2_000), AfterValidator(_checked)]
ClientId = Annotated[str | None, Field(pattern=r"^[ -~]{1,128}$")]
RowNumber = Annotated[int, Path(ge=1, le=LARGEST_NUMBER)]
Number = Annotated[int, Path(ge=0, le=LARGEST_NUMBER)]
Position = Annotated[int, Query(ge=0, le=LARGEST_NUMBER)]
PageSize = Annotated[int, Query(ge=1, le=1000)]


class Said(BaseModel):
    role: Role
    text: str = Field(max_length=4 * LONGEST_MESSAGE)


EarlierMessages = Annotated[list[Said], Field(max_length=200)]
