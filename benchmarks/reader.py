"""Exact match, F1 and ROUGE-L of the reader alone."""

import json
import time
from pathlib import Path
from statistics import fmean

import typer

from bot.models.cache import ensure_prepared
from bot.models.runtime import Models
from bot.models.training.cases import load_cases
from bot.reader.scoring import exact_match, rouge_l, word_f1
from bot.settings import load_settings


def main(files: list[Path], limit: int | None = None) -> None:
    """Each of FILES is JSON Lines of cases, or a .json file in SQuAD's or CoQA's own format."""
    settings = load_settings()
    ensure_prepared(settings.models, settings.checkpoints)
    reader = Models.load(settings.models).reader
    for path in files:
        cases, began = load_cases(path)[:limit], time.perf_counter()
        read = [(case, reader.read(case.passage, case.question, case.history)) for case in cases]
        took = round(1000 * (time.perf_counter() - began) / len(cases))
        scores = {
            metric.__name__: round(100 * fmean(case.score(reading, metric) for case, reading in read), 1)
            for metric in (exact_match, word_f1, rouge_l)
        }
        print(json.dumps({"set": path.stem, "cases": len(cases), **scores, "mean_ms": took}), flush=True)


if __name__ == "__main__":
    typer.run(main)
