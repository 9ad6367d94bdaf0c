"""Fits the weights of FAQ matching, and scores each set with weights that were fitted without it."""

import csv
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import typer

from bot.answering.questions import without_pleasantries
from bot.answering.weights import probability
from bot.evaluation import holds, load_questions
from bot.faq.matching import WEIGHTS_FILE, Matcher
from bot.faq.route import LEAST_CHANCE
from bot.models.cache import ensure_prepared
from bot.models.runtime import Embedder, Models
from bot.settings import load_settings
from knowledge_base.faq.entries import Entry
from knowledge_base.faq.index import Embedded, FaqIndex

WRITTEN = Path(__file__).parent / "faqs"
Case = tuple[str, FaqIndex, list[str]]
"""A question, the FAQ that it is put to, and its right answers."""


@dataclass(frozen=True)
class Outcome:
    signals: dict[str, float] | None
    is_right: bool
    is_answerable: bool


def indexed(rows: list[dict[str, str]], embedder: Embedder) -> FaqIndex:
    entries = [Entry((row["question"],), row["answer"]) for row in rows]
    return FaqIndex({id: Embedded(entry, embedder.embed(entry.questions)) for id, entry in enumerate(entries)})


def written_cases(path: Path, embedder: Embedder) -> Iterator[Case]:
    """Each other wording is also put to the FAQ without its entry, where it has no answer."""
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    whole = indexed(rows, embedder)
    for id, row in enumerate(rows):
        without = FaqIndex({other: each for other, each in whole.embedded.items() if other != id})
        yield from ((question, whole, [row["answer"]]) for question in row["same"])
        yield from ((question, without, []) for question in row["same"])
        yield from ((question, whole, []) for question in row["near"])


def later_half(folder: Path, embedder: Embedder) -> list[Case]:
    with (folder / "faq.csv").open(encoding="utf-8", newline="") as file:
        index = indexed(list(csv.DictReader(file)), embedder)
    cases = load_questions(folder / "cases.jsonl")
    return [(case.question, index, case.answers) for case in cases[(len(cases) + 1) // 2 :]]


def outcome(case: Case, matcher: Matcher, vector: np.ndarray) -> Outcome:
    question, index, answers = case
    near = matcher.candidates(index, question, vector, is_staff=False)
    is_right = bool(near) and any(holds(near[0].wording.entry.answer, answer) for answer in answers)
    return Outcome(matcher.signals(question, vector, near), is_right, bool(answers))


def fitted(outcomes: list[Outcome]) -> dict[str, float]:
    """Logistic regression with a slight ridge, by Newton's method."""
    rows = [(each.signals, each.is_right) for each in outcomes if each.signals]
    names, right = list(rows[0][0]), np.array([is_right for _, is_right in rows])
    signals = np.array([list(each.values()) for each, _ in rows], float)
    ridge, weights = np.diag(signals.var(0) + 1e-6), np.zeros(len(names))
    for _ in range(20):
        chances = 1 / (1 + np.exp(-signals @ weights))
        curvature = (signals.T * chances * (1 - chances)) @ signals + ridge
        weights -= np.linalg.solve(curvature, signals.T @ (chances - right) + ridge @ weights)
    return dict(zip(names, weights.round(3).tolist(), strict=True))


def figures(judged: list[tuple[Outcome, dict[str, float]]], least: float) -> dict[str, float]:
    said = [each.is_right for each, weights in judged if each.signals and probability(each.signals, weights) >= least]
    answerable = sum(each.is_answerable for each, _ in judged) / 100
    return {"right": round(said.count(True) / answerable, 1), "wrong": round(said.count(False) / answerable, 1)}


def main(public: Path, save: bool = False) -> None:
    """PUBLIC has faq.csv and cases.jsonl, whose first half is left untouched. --save ships the weights."""
    settings = load_settings()
    ensure_prepared(settings.models, settings.checkpoints)
    models = Models.load(settings.models)
    matcher, embedded = Matcher(models), cache(lambda question: models.embedder.embed([question])[0])
    cases = {path.stem: list(written_cases(path, models.embedder)) for path in sorted(WRITTEN.glob("*.jsonl"))}
    cases["public"] = later_half(public, models.embedder)
    sets: dict[str, list[Outcome]] = {name: [] for name in cases}
    for name, own in cases.items():
        for typed, index, answers in own:
            question = without_pleasantries(typed)
            sets[name].append(outcome((question, index, answers), matcher, embedded(question)))
    judged: dict[str, list[tuple[Outcome, dict[str, float]]]] = {"written": [], "public": []}
    for name, outcomes in sets.items():
        weights = fitted([each for other in sets if other != name for each in sets[other]])
        judged[name if name in judged else "written"] += [(each, weights) for each in outcomes]
    for name, each in judged.items():
        for boldness, least in LEAST_CHANCE.items():
            print(json.dumps({"left_out": name, "boldness": boldness, **figures(each, least)}))
    if save:
        weights = fitted([each for outcomes in sets.values() for each in outcomes])
        WEIGHTS_FILE.write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    typer.run(main)
