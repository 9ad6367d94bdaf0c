"""Reading cases: a passage, a conversation and the reference answers."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bot.reader.decoding import Reading
from bot.reader.scoring import normal_words, word_f1
from dialogues.utterance import Utterance


@dataclass(frozen=True)
class Case:
    source: str
    passage: str
    history: tuple[Utterance, ...]
    question: str
    answers: tuple[str, ...]
    """Empty when the passage does not answer."""
    evidence: str | None = None
    """Where a free-form answer comes from. Without it, answers are spans."""
    yes_no: str | None = None

    def score(self, reading: Reading, metric: Callable[[str, str], float] = word_f1) -> float:
        if reading.kind == "unknown" or not self.answers:
            return float(reading.kind == "unknown" and not self.answers)
        in_a_word = reading.kind != "span" and any(map(polarity, self.answers))
        in_a_word |= reading.kind != "span" and self.evidence is not None
        said = reading.kind if in_a_word else self.passage[reading.start : reading.end]
        return max(metric(said, answer) for answer in self.answers)


def polarity(answer: str) -> str | None:
    words = normal_words(answer)
    return words[0] if words in (["yes"], ["no"]) else None


def load_cases(path: Path) -> list[Case]:
    """Reads JSON Lines of cases, or a .json file in SQuAD's or CoQA's own format."""
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".jsonl":
        return [_from_line(path.stem, json.loads(line)) for line in text.split("\n") if line]
    entries = json.loads(text)["data"]
    return [case for each in entries for case in (_from_coqa if "story" in each else _from_squad)(path.stem, each)]


def _from_line(source: str, row: dict[str, Any]) -> Case:
    history = tuple(Utterance(said["role"], said["text"]) for said in row["history"])
    answers = tuple(row["answers"])
    return Case(source, row["passage"], history, row["question"], answers, row.get("evidence"), row.get("yes_no"))


def _from_squad(source: str, article: dict[str, Any]) -> Iterator[Case]:
    for paragraph in article["paragraphs"]:
        for asked in paragraph["qas"]:
            answers = tuple(answer["text"] for answer in asked["answers"])
            yield Case(source, paragraph["context"], (), asked["question"], answers)


def _from_coqa(source: str, story: dict[str, Any]) -> Iterator[Case]:
    history: tuple[Utterance, ...] = ()
    others = story.get("additional_answers", {}).values()
    for asked, *given in zip(story["questions"], story["answers"], *others, strict=True):
        answers = tuple(answer["input_text"] for answer in given)
        known = answers if answers[0] != "unknown" else ()
        yield Case(source, story["story"], history, asked["input_text"], known, given[0]["span_text"])
        history += (Utterance("customer", asked["input_text"]), Utterance("bot", answers[0]))
