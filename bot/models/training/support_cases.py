"""Reading cases like those that the bot meets live, which the public data lacks.

There the reader gets a few sentences, often from several places, a question in a customer's own words, and
perhaps a history on another matter.
"""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from bot.models.runtime import Embedder
from bot.models.training.cases import Case
from bot.models.training.sets import Shop
from knowledge_base.documents.formats import reader_for
from knowledge_base.documents.passages import Passage, split_passages
from knowledge_base.documents.sections import build_sections

SOURCE = "support"


def shop_cases(shop: Shop, embedder: Embedder) -> Iterator[Case]:
    """For each question, the passage that answers it, and the nearest ones that do not."""
    chance = random.Random(0)
    sections = [each for name, content in shop.documents.items() for each in build_sections(reader_for(name)(content))]
    passages = [passage for section in sections for passage in split_passages(section)]
    vectors = embedder.embed([passage.titled_text for passage in passages])
    for asked in shop.questions:
        query = " ".join([*(said.text for said in asked.history[-2:]), asked.question])
        nearest = [passages[at] for at in np.argsort(-vectors @ embedder.embed([query])[0])]
        misses = [each for each in nearest if not any(map(asked.is_answered_by, [each.text, *each.unit_texts]))]
        unknown = Case(SOURCE, _some_of(misses[0], chance, 6), tuple(asked.history[-2:]), asked.question, ())
        yield unknown
        places = [(each, text) for each in nearest for text in each.unit_texts if any(map(text.count, asked.answers))]
        for passage, sentence in places[:1]:
            answered = replace(unknown, answers=tuple(asked.answers))
            parts = [_some_of(passage, chance, 2, sentence), *(_some_of(miss, chance, 1) for miss in misses[:2])]
            yield replace(answered, passage="".join(chance.sample(parts, len(parts))))
            yield replace(answered, passage=_some_of(passage, chance, chance.choice([0, 1, 4]), sentence))
        yield replace(unknown, passage="".join(_some_of(miss, chance, 1) for miss in misses[: chance.randint(1, 3)]))


def one_sentence_cases(cases: Sequence[Case], count: int) -> Iterator[Case]:
    """Cuts cases without a history down to one sentence, and gives half of them an unrelated history."""
    chance, histories = random.Random(0), [case.history[-2:] for case in cases if case.history]
    for case in chance.sample([case for case in cases if case.answers and case.source == "squad2"], count):
        sentences, answers = re.split(r"(?<=[a-z]\.) ", case.passage), case.answers if chance.random() < 0.65 else ()
        if fitting := [each for each in sentences if (case.answers[0] in each) == bool(answers)]:
            history = chance.choice(histories) if chance.random() < 0.5 else ()
            yield Case(SOURCE, chance.choice(fitting), history, case.question, answers)


def _some_of(passage: Passage, chance: random.Random, count: int, keep: str = "") -> str:
    """Its heading and a few of its sentences, laid out like a shortlist."""
    texts = passage.unit_texts
    chosen = {keep, *chance.sample(texts, min(count, len(texts)))}
    lines = [*(f"{heading}:" for heading in passage.section.headings[-1:]), *(text for text in texts if text in chosen)]
    return "".join(f"{line}\n" for line in lines)
