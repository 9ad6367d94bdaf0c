"""What an entry is, and the rules that it keeps wherever it comes from."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

from knowledge_base.errors import KnowledgeError

LONGEST_QUESTION, LONGEST_ANSWER, LONGEST_URL = 1_000, 25_000, 2_000
MOST_WORDINGS, MOST_FOLLOW_UPS = 20_000, 20
LEADS_TO = " -> "
WEB_ADDRESS = re.compile(r"https?://\S+", re.IGNORECASE)
# "C++" is not "C#", and "£50" is not "50%".
WORD_OR_SIGN = re.compile(r"\w+|[^\w\s.,;:!?¿¡'\"“”‘’()\[\]…–—/-]")

Audience = Literal["public", "draft", "staff"]


class BadEntry(KnowledgeError):
    """An FAQ entry or a notice breaks a rule."""


@dataclass(frozen=True)
class Entry:
    questions: tuple[str, ...]
    """The wordings of its question. The first is its name."""
    answer: str
    """As typed: plain text, Markdown or HTML."""
    audience: Audience = "public"
    url: str | None = None
    """Where customers can read more. Citations link there."""
    follow_ups: tuple[str, ...] = ()
    """Buttons under the answer: another entry's question, or "label -> question"."""
    button_only: bool = False
    """It makes sense only as a follow-up, so no typed question matches it."""

    def checked(self) -> "Entry":
        """Without stray white space and repeated wordings."""
        questions: dict[str, str] = {}
        for question in filter(None, map(one_line, self.questions)):
            questions.setdefault(wording_key(question), question)
        answer, url = "\n".join(self.answer.strip().splitlines()), (self.url or "").strip()
        follow_ups = tuple(dict.fromkeys(filter(None, map(one_line, self.follow_ups))))
        if not questions or "" in questions:
            raise BadEntry("The question is empty. Write one, with at least a word in it.")
        if not answer:
            raise BadEntry("The answer is empty. Every question needs one.")
        if max(map(len, [*questions.values(), *follow_ups])) > LONGEST_QUESTION:
            raise BadEntry(f"A question is longer than {LONGEST_QUESTION:,} characters. Shorten it.")
        if len(answer) > LONGEST_ANSWER:
            raise BadEntry(f"The answer is longer than {LONGEST_ANSWER:,} characters. Add it as a document instead.")
        if url and (len(url) > LONGEST_URL or not WEB_ADDRESS.fullmatch(url)):
            raise BadEntry("The link is not a web address. Give one that starts with https://, or none.")
        if len(follow_ups) > MOST_FOLLOW_UPS:
            raise BadEntry(f"There are more than {MOST_FOLLOW_UPS} follow-ups. Remove some.")
        check_characters(*questions.values(), answer, url, *follow_ups)
        return Entry(tuple(questions.values()), answer, self.audience, url or None, follow_ups, self.button_only)

    @property
    def buttons(self) -> list[tuple[str, str]]:
        """For each follow-up, its label and the question that it leads to."""
        return [(each.partition(LEADS_TO)[0], each.split(LEADS_TO, 1)[-1]) for each in self.follow_ups]


def wording_key(question: str) -> str:
    """Equal for wordings that differ only in letter case, spacing and punctuation."""
    return " ".join(WORD_OR_SIGN.findall(re.sub("['’]", "", unicodedata.normalize("NFKC", question).casefold())))


def one_line(text: str) -> str:
    return " ".join(text.split())


def check_characters(*texts: str) -> None:
    if re.search("[\0\ud800-\udfff]", "".join(texts)):
        raise BadEntry("The text has a NUL or half of a Unicode character. Remove it.")
