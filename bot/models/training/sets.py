"""Derives further sets of documents and test questions, for the cases that the written sets lack."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bot.evaluation import TestQuestion, load_questions
from bot.models.training.cases import load_cases
from knowledge_base.search.keywords import terms

QUESTIONS_A_SET = 150
PAGES = 45
HEADING = re.compile(r"\n\n+(.{3,120}?) *\n(?!\n)")
TINY_SHOPS_A_SET = 20
# The reader learns from these written shops. The others stay unseen, to calibrate it on.
READER_SHOPS = ("camera", "carhire", "payroll", "router")


@dataclass(frozen=True)
class Shop:
    documents: dict[str, bytes]
    questions: list[TestQuestion]


def written_shop(folder: Path) -> Shop:
    documents = {path.name: path.read_bytes() for path in sorted((folder / "docs").iterdir())}
    return Shop(documents, load_questions(folder / "cases.jsonl")[:QUESTIONS_A_SET])


def dialogue_shop(cases_file: Path, count: int = 300) -> Shop:
    """From doc2dial, whose passages are whole help pages. Questions on pages that are left out have no answer."""
    cases, chance = load_cases(cases_file), random.Random(0)
    pages = chance.sample(sorted({case.passage for case in cases}), PAGES + PAGES // 4)
    documents = [HEADING.sub(r"\n\n## \1\n\n", page).replace("## ", "# ", 1) for page in pages[:PAGES]]
    questions = [
        TestQuestion(
            question=case.question,
            answers=list(case.answers) if case.passage in pages[:PAGES] else [],
            history=list(case.history),
        )
        for case in chance.sample([case for case in cases if case.passage in pages], count)
    ]
    return Shop({f"{number}.md": text.encode() for number, text in enumerate(documents)}, questions)


def tiny_shops(shop: Shop) -> Iterator[Shop]:
    """Shops of a few sentences. There the best sentence wins easily, which must not pass for being right."""
    chance, text = random.Random(0), b"\n".join(shop.documents.values()).decode()
    sentences = [each for each in re.split(r"\n|(?<=\.) ", text) if re.fullmatch(r"[A-Z].*\.", each)]
    answering = [each for each in sentences if any(case.is_answered_by(each) for case in shop.questions)]
    for number in range(TINY_SHOPS_A_SET):
        known = chance.sample(answering, 1 + number % 4)
        asked = [case for case in shop.questions if any(map(case.is_answered_by, known))]
        rest, words = [case for case in shop.questions if case not in asked], set(terms(" ".join(known)))
        chance.shuffle(rest)
        # Three that share its words, as those are the ones that deceive, and two others.
        alike = sorted(rest[2:], key=lambda case: -len(words.intersection(terms(case.question))))
        others = [*alike[:3], *rest[:2]]
        unanswerable = [case.model_copy(update={"answers": []}) for case in others]
        yield Shop({f"{at}.txt": sentence.encode() for at, sentence in enumerate(known)}, asked + unanswerable)
