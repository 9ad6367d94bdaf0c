"""Fits the weights that rank sentences and calibrate confidence. See docs/answers.md."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import torch
import typer

from bot import generator
from bot.answering.finder import Evidence, Inquiry, read_shortlist, weighed
from bot.answering.weights import Weights
from bot.evaluation import TestQuestion, figures
from bot.models.cache import ensure_prepared
from bot.models.runtime import Models
from bot.models.specs import RANKING_WEIGHTS
from bot.models.training.gathering import Gathered, gathered, has_answer
from bot.models.training.sets import READER_SHOPS, dialogue_shop, tiny_shops, written_shop
from bot.reader.reader import Reader
from bot.settings import Boldness, load_settings

AFTER_READING = ["before_reading", "reader", "read"]
CONFIDENCE = "bias share answerable cosine_in_context rarity"
CONFIDENCE_WHEN_SPARSE = "bias answerable cosine_in_context"
Judged = dict[str, list[tuple[TestQuestion, Evidence]]]


def fit_ranker(examples: Sequence[tuple[TestQuestion, Inquiry]], names: Sequence[str]) -> dict[str, float]:
    """A softmax over each question's candidates, which should put its weight on those with the answer."""
    marked = [(inquiry, [has_answer(each.text, case) for each in inquiry.candidates]) for case, inquiry in examples]
    marked = [(inquiry, marks) for inquiry, marks in marked if any(marks)]
    rows = [torch.tensor(np.column_stack([inquiry.signals[name] for name in names])) for inquiry, _ in marked]
    pad = torch.nn.utils.rnn.pad_sequence
    signals, right = pad(rows, True), pad([torch.tensor(marks) for _, marks in marked], True)
    present = pad([torch.ones(len(each), dtype=torch.bool) for each in rows], True)

    def loss(weights: torch.Tensor) -> torch.Tensor:
        scores = (signals @ weights).masked_fill(~present, -1e4)
        return (scores.logsumexp(1) - scores.masked_fill(~right, -1e4).logsumexp(1)).mean()

    return _minimised(loss, names, torch.cat(rows).std(0))


def fit_confidence(examples: Sequence[tuple[TestQuestion, Evidence]], names: Sequence[str]) -> dict[str, float]:
    """Logistic regression on whether the reply, had it been given, would have been right."""
    signals = torch.tensor([[evidence.signals[name] for name in names] for _, evidence in examples], dtype=torch.double)
    replies = [(case, generator.answer(evidence)) for case, evidence in examples]
    right = torch.tensor([case.judge(reply) == "right" for case, reply in replies], dtype=torch.double)
    loss = torch.nn.functional.binary_cross_entropy_with_logits
    return _minimised(lambda weights: loss(signals @ weights, right), names, signals.std(0).clamp(min=0.1))


def fit(lessons: Gathered, unseen: dict[str, Gathered], reader: Reader) -> tuple[Weights, Judged]:
    """What weighs the reader's word is fitted on `unseen` sets, which the reader was not trained on."""
    weights = Weights(fit_ranker(lessons, list(lessons[0][1].signals)), {}, {}, {})
    read = {
        name: [(case, *read_shortlist(inquiry, reader, weights)) for case, inquiry in each]
        for name, each in unseen.items()
    }
    after = fit_ranker([example[:2] for each in read.values() for example in each], AFTER_READING)
    weights = replace(weights, after_reading=after)
    judged = {name: [(one[0], weighed(*one[1:], weights)) for one in each] for name, each in read.items()}
    return calibrated(weights, [one for each in judged.values() for one in each]), judged


def calibrated(weights: Weights, examples: Sequence[tuple[TestQuestion, Evidence]]) -> Weights:
    sparse = [(case, evidence) for case, evidence in examples if evidence.signals["is_sparse"]]
    usual = [(case, evidence) for case, evidence in examples if not evidence.signals["is_sparse"]]
    return replace(
        weights,
        confidence=fit_confidence(usual, CONFIDENCE.split()),
        confidence_when_sparse=fit_confidence(sparse, CONFIDENCE_WHEN_SPARSE.split()) if sparse else {},
    )


def left_out(weights: Weights, judged: Judged, boldness: Boldness) -> dict[str, dict[str, float]]:
    """Each set's figures, with the confidence fitted on the other sets."""
    results = {}
    for name, own in judged.items():
        if name == "tiny":  # The only set of its kind.
            continue
        weights = calibrated(weights, [one for other, each in judged.items() if other != name for one in each])
        verdicts = [
            case.judge(
                generator.write(replace(evidence, confidence=weights.confidence_in(evidence.signals)), boldness)[0]
            )
            for case, evidence in own
        ]
        results[name] = figures([case for case, _ in own], verdicts)
    return results


def _minimised(
    loss: Callable[[torch.Tensor], torch.Tensor], names: Sequence[str], spread: torch.Tensor
) -> dict[str, float]:
    scaled = torch.zeros(len(names), dtype=torch.double, requires_grad=True)
    optimizer = torch.optim.LBFGS([scaled], max_iter=100, line_search_fn="strong_wolfe")

    def step() -> torch.Tensor:
        optimizer.zero_grad()
        total = loss(scaled / spread) + 0.003 * scaled.square().sum()
        total.backward()
        return total

    optimizer.step(step)
    return {name: round(weight, 4) for name, weight in zip(names, (scaled / spread).tolist(), strict=True)}


def main(shops: Path, dialogues: Path, others: list[Path]) -> None:
    """SHOPS holds the written sets, and DIALOGUES is doc2dial's reading cases. OTHERS only calibrate."""
    settings = load_settings()
    ensure_prepared(settings.models, settings.checkpoints)
    models = Models.load(settings.models)
    written = {path.parent.name: written_shop(path.parent) for path in sorted(shops.glob("*/cases.jsonl"))}
    own = {name: gathered(shop, models) for name, shop in written.items()}
    lessons = [one for each in (*own.values(), gathered(dialogue_shop(dialogues), models)) for one in each]
    unseen = {name: each for name, each in own.items() if name not in READER_SHOPS}
    unseen["tiny"] = [
        one for name in list(unseen) for tiny in tiny_shops(written[name]) for one in gathered(tiny, models)
    ]
    unseen |= {folder.name: gathered(written_shop(folder), models) for folder in others}
    weights, judged = fit(lessons, unseen, models.reader)
    RANKING_WEIGHTS.write_text(json.dumps(asdict(weights), indent=2) + "\n", encoding="utf-8")
    for boldness in generator.LEAST_CONFIDENCE:
        for name, scores in left_out(weights, judged, boldness).items():
            typer.echo(json.dumps({"boldness": boldness, "left_out": name, **scores}))


if __name__ == "__main__":
    typer.run(main)
