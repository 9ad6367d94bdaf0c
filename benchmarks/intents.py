"""Accuracy and learning time of the intent classifier."""

import csv
import json
from pathlib import Path
from statistics import fmean, median

import typer

from benchmarks.server import running
from bot.intents.importing import read_examples


def main(sets: list[Path], limit: int | None = None) -> None:
    """Each of SETS is a folder with train.csv and test.csv. A blank intent is out of scope."""
    for folder in sets:
        lessons = (folder / "train.csv").read_bytes()
        taught = read_examples(lessons)
        with (folder / "test.csv").open(encoding="utf-8") as file:
            cases = list(csv.DictReader(file))[:limit]
        with running() as server:
            _, learning = server.post("/intents/import", files={"file": ("train.csv", lessons)})
            answers = [server.post("/intents/classify", json={"text": case["text"]}) for case in cases]
        in_scope, overall = [], []
        for case, (answer, _) in zip(cases, answers, strict=True):
            overall.append(case["intent"] == (answer["intent"] if answer["intent"] in taught else ""))
            if case["intent"]:
                first = next(each["intent"] for each in answer["ranking"] if each["intent"] in taught)
                in_scope.append(case["intent"] == first)
        scores = {"in_scope": round(100 * fmean(in_scope), 1), "overall": round(100 * fmean(overall), 1)}
        times = {"learning_s": round(learning / 1000, 1), "classify_ms": round(median(took for _, took in answers))}
        print(json.dumps({"set": folder.name, **scores, **times}), flush=True)


if __name__ == "__main__":
    typer.run(main)
