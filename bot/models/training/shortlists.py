"""Tunes the general head on the shortlists that search really makes, with its near misses. See docs/reader.md."""

import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
import typer
from safetensors.torch import load_file, save_file

from bot.answering.finder import Inquiry, before_reading
from bot.answering.shortlist import Shortlist
from bot.answering.weights import Weights
from bot.evaluation import TestQuestion
from bot.models.cache import ensure_prepared
from bot.models.preparation.head import ReaderHead
from bot.models.runtime import Models, open_tokenizer
from bot.models.specs import READER_ENCODER, READER_HEADS, SHORTLIST_WEIGHTS, WEIGHTS
from bot.models.training.examples import UNKNOWN, Example, tokens_of
from bot.models.training.feature_store import FeatureStore
from bot.models.training.fitting import fit
from bot.models.training.gathering import gathered, has_answer
from bot.models.training.reader import SEED
from bot.models.training.sets import READER_SHOPS, dialogue_shop, written_shop
from bot.reader.features import Windowing
from bot.settings import load_settings

WITHOUT_ANSWER_SHARE, ONE_SENTENCE_SHARE = 0.3, 0.25
DIALOGUE_QUESTIONS, EPOCHS, LEARNING_RATE = 600, 3, 7e-4


def shortlist_examples(
    case: TestQuestion, inquiry: Inquiry, weights: Weights, windowing: Windowing
) -> Iterator[Example]:
    """The shortlist as it comes. At times also as it would be without the answer's section, or in a tiny library."""
    inquiry, likelihood = before_reading(inquiry, weights)
    candidates, chance = inquiry.candidates, random.Random(case.question)
    right = np.array([has_answer(each.text, case) for each in candidates])
    sections = np.array([each.hit.section_id for each in candidates])
    views = [np.ones(len(candidates), bool)]
    if right.any() and chance.random() < WITHOUT_ANSWER_SHARE:
        views.append(~np.isin(sections, sections[right]))
    if chance.random() < ONE_SENTENCE_SHARE:
        wanted = right if right.any() and chance.random() < 0.7 else ~right
        views.append(np.arange(len(candidates)) == (likelihood * wanted).argmax())
    for kept in views:
        if not (total := likelihood[kept].sum()):
            continue
        shortlist = Shortlist.of(candidates, likelihood * kept / total, inquiry.rarities)
        if shortlist.text:
            window = windowing.windows(shortlist.text, inquiry.question, inquiry.history[-2:])[0]
            sentences = [tokens_of(window, *place) for place in shortlist.places[right] if place.any()]
            yield Example("shortlists", window, sentences, None if sentences else UNKNOWN, is_loose=True)


def main(training_shops: Path, shops: Path, dialogues: Path, scratch: Path) -> None:
    """Learns from all of TRAINING_SHOPS, those of SHOPS that the reader has seen, and doc2dial's DIALOGUES."""
    settings = load_settings()
    ensure_prepared(settings.models, settings.checkpoints)
    models, weights, store = Models.load(settings.models), Weights.load(), FeatureStore(scratch, settings.models)
    windowing = Windowing(open_tokenizer(settings.models / READER_ENCODER.tag))
    folders = [
        *sorted(path.parent for path in training_shops.glob("*/cases.jsonl")),
        *(shops / name for name in READER_SHOPS),
    ]
    examples = [
        example
        for shop in (*map(written_shop, folders), dialogue_shop(dialogues, DIALOGUE_QUESTIONS))
        for case, inquiry in gathered(shop, models)
        for example in shortlist_examples(case, inquiry, weights, windowing)
    ]
    store.fill([example.window for example in examples])
    random.seed(SEED)
    torch.manual_seed(SEED)
    head = ReaderHead()
    head.load_state_dict(load_file(WEIGHTS / READER_HEADS[0]))
    for epoch, loss in enumerate(fit(head, examples, store, EPOCHS, LEARNING_RATE), 1):
        typer.echo(f"epoch {epoch}: loss {loss:.3f} on {len(examples)} examples", err=True)
    save_file({name: weight.half() for name, weight in head.state_dict().items()}, SHORTLIST_WEIGHTS)


if __name__ == "__main__":
    typer.run(main)
