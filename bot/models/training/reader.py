"""Trains the reader's heads, or runs the ablation. See docs/reader.md."""

import json
import random
import zlib
from pathlib import Path
from typing import Any

import torch
import typer
from safetensors.torch import save_file

from bot.models.cache import ensure_prepared
from bot.models.preparation.head import ReaderHead
from bot.models.runtime import Embedder, open_tokenizer
from bot.models.specs import EMBEDDER, READER_ENCODER, READER_HEADS, WEIGHTS
from bot.models.training.cases import Case, load_cases
from bot.models.training.examples import earlier_turns, examples_of
from bot.models.training.feature_store import FeatureStore
from bot.models.training.fitting import fit, validate
from bot.models.training.sets import READER_SHOPS, written_shop
from bot.models.training.support_cases import one_sentence_cases, shop_cases
from bot.reader.features import HISTORY_TURNS, Windowing
from bot.settings import load_settings

SEED = 7
# How often the support head sees a case in an epoch. At equal shares, long answers drown out short ones.
SHARES = {"coqa": 2.0, "doc2dial-va": 0.7, "doqa": 1.0, "quac": 0.2, "squad2": 0.7}
SAMPLE_SOURCES, SAMPLE_SIZE, VALIDATION_SIZE = ("coqa", "doqa"), 400, 200
ABLATIONS: dict[str, dict[str, Any]] = {
    "all parts, 2 turns": {},
    "no layer mix": {"layer_mix": False},
    "no attention layers": {"attention": False},
    "no decoder step": {"decoder": False},
    "0 turns": {"turns": 0},
    "1 turn": {"turns": 1},
    "3 turns": {"turns": 3},
}
app = typer.Typer()


def trained(
    training: list[Case],
    validation: list[Case],
    scratch: Path,
    epochs: int,
    turns: int = HISTORY_TURNS,
    **parts: bool,
) -> tuple[ReaderHead, dict[str, float]]:
    random.seed(SEED)
    torch.manual_seed(SEED)
    settings = load_settings()
    models = settings.models
    ensure_prepared(models, settings.checkpoints, [READER_ENCODER])
    windowing, store = (
        Windowing(open_tokenizer(models / READER_ENCODER.tag), turns),
        FeatureStore(scratch, models),
    )
    examples = [example for case in training for example in examples_of(case, windowing)]
    store.fill([example.window for example in examples])
    head = ReaderHead(**parts)
    for epoch, loss in enumerate(fit(head, examples, store, epochs), 1):
        typer.echo(f"epoch {epoch}: loss {loss:.3f} on {len(examples)} examples", err=True)
    return head, validate(head, validation, windowing, store)


def held_out(case: Case) -> bool:
    """A fifth of the passages, with all their questions."""
    return zlib.crc32(case.passage.encode()) % 5 == 0


@app.command()
def ablate(data: Path, scratch: Path, only: list[str] | None = None) -> None:
    """Trains each variant on one small sample of DATA, and scores it on other passages of DATA."""
    training: list[Case] = []
    validation: list[Case] = []
    for source in SAMPLE_SOURCES:
        cases = load_cases(data / f"{source}.jsonl")
        random.Random(SEED).shuffle(cases)
        training += [case for case in cases if not held_out(case)][:SAMPLE_SIZE]
        validation += [case for case in cases if held_out(case)][:VALIDATION_SIZE]
    for name in only or ABLATIONS:
        _, scores = trained(training, validation, scratch, epochs=4, **ABLATIONS[name])
        typer.echo(json.dumps({"variant": name, **scores}))


@app.command()
def train(data: Path, shops: Path, scratch: Path, out: Path = WEIGHTS) -> None:
    """Trains a general head on DATA, and one for support on some of SHOPS too.

    SCRATCH takes about 16 GB of encoded text, and lets a run resume.
    """
    settings = load_settings()
    ensure_prepared(settings.models, settings.checkpoints, [EMBEDDER])
    cases = [case for path in sorted(data.glob("*.jsonl")) for case in load_cases(path)]
    # Half of SQuAD 2.0 is unanswerable, far more than anywhere else; a third of those is plenty.
    cases = [case for at, case in enumerate(cases) if case.answers or case.source != "squad2" or at % 3 == 0]
    general, _ = trained(cases + earlier_turns(cases), [], scratch, epochs=4)
    cases = [case for case in cases if case.source in SHARES]
    cases += earlier_turns(cases)
    mixed = [case for at, case in enumerate(cases) for _ in range(int(SHARES[case.source] + at % 10 / 10))]
    embedder = Embedder(settings.models)
    support = [case for name in READER_SHOPS for case in shop_cases(written_shop(shops / name), embedder)]
    for_support, _ = trained([*mixed, *support, *one_sentence_cases(cases, 1000)], [], scratch, epochs=3)
    for head, name in zip((general, for_support), READER_HEADS, strict=True):
        save_file(head.state_dict(), out / name)


if __name__ == "__main__":
    app()
