"""How well and how fast open questions are grouped. `benchmarks.console` times the pages on a large store."""

import csv
import json
import random
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typer
from sqlalchemy import select

from bot import generator
from bot.learning.tables import gaps
from bot.services import Services
from bot.settings import Settings
from dialogues.conversations import Outcome


def declined(app: Services, question: str) -> str:
    """Stores a conversation in which the bot declined the question, with no model run."""
    conversations = app.conversations
    id, _ = conversations.start("widget")
    conversations.receive(id, question, None)
    outcome = Outcome({}, [generator.declined("unknown").model_dump()])
    conversations.finish_turn(conversations.get(id), conversations.messages(id)[0], outcome, lambda _: True)
    return id


def same_pairs(labels: list[object]) -> np.ndarray:
    return np.triu(np.equal.outer(np.array(labels), np.array(labels)), 1)


def main(sets: list[Path], questions: int = 500) -> None:
    """Each of SETS is a folder with a test.csv of text and intent. Two questions with one intent belong together."""
    for folder in sets:
        with (folder / "test.csv").open(encoding="utf-8") as file:
            labelled = [row for row in csv.DictReader(file) if row["intent"]]
        rows = random.Random(0).sample(labelled, min(questions, len(labelled)))
        with TemporaryDirectory() as data:
            app = Services(Settings(data=Path(data), database_url=None, redis_url=None))
            intents = {declined(app, row["text"]): row["intent"] for row in rows}
            began = time.perf_counter()
            while app.learning.gatherer.due():
                app.learning.gatherer.run()
            took = time.perf_counter() - began
            with app.engine.connect() as connection:
                group_of = {row.conversation_id: row.group_id for row in connection.execute(select(gaps))}
            app.engine.dispose()
        grouped, alike = same_pairs([group_of[id] for id in intents]), same_pairs(list(intents.values()))
        figures = {
            "questions": len(rows),
            "intents": len(set(intents.values())),
            "groups": len(set(group_of.values())),
            "pair_precision": round((grouped & alike).sum() / grouped.sum(), 2),
            "pair_recall": round((grouped & alike).sum() / alike.sum(), 2),
            "ms_a_question": round(1000 * took / len(rows)),
        }
        print(json.dumps({"set": folder.name, **figures}))


if __name__ == "__main__":
    typer.run(main)
