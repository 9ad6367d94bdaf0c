"""Right, wrong, net and one-tap for sets of documents and questions, with times and memory."""

import json
import time
from pathlib import Path
from statistics import fmean, median
from typing import Any

import typer

from benchmarks.server import running
from bot.evaluation import figures, load_questions
from bot.reply import Reply

SMALL_TALK = ["hello", "good morning", "thanks a lot", "are you a robot?", "that helped, cheers", "bye for now"]


def measure(folder: Path, limit: int) -> dict[str, Any]:
    questions = load_questions(folder / "cases.jsonl")[:limit]
    with running() as server:
        began = time.perf_counter()
        server.add(folder / "docs")
        ingestion = time.perf_counter() - began
        asked = [server.post("/ask", json=each.model_dump(include={"question", "history"})) for each in questions]
        path = f"/conversations/{server.post('/conversations')[0]['id']}/messages"
        chats = [server.post(path, json={"text": text})[1] for text in SMALL_TALK * 5]
        verdicts = [each.judge(Reply(**reply)) for each, (reply, _) in zip(questions, asked, strict=True)]
        return {
            **figures(questions, verdicts),
            "answer_ms": round(median(took for reply, took in asked if reply["kind"] == "answer")),
            "small_talk_ms": round(median(chats)),
            "ingestion_s": round(ingestion, 1),
            "start_s": round(server.start_seconds, 1),
            "peak_mb": server.peak_megabytes(),
        }


def main(sets: list[Path], limit: int = 150) -> None:
    """Each of SETS is a folder with docs/ and cases.jsonl."""
    results = []
    for folder in sets:
        results.append(measure(folder, limit))
        print(json.dumps({"set": folder.name, **results[-1]}), flush=True)
    print(json.dumps({"set": "mean", **{name: round(fmean(each[name] for each in results), 1) for name in results[0]}}))


if __name__ == "__main__":
    typer.run(main)
