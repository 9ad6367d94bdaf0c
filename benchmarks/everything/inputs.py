"""Invented content, with questions about it."""

import random
from itertools import product

from benchmarks.catalogue import KINDS
from benchmarks.everything.shop import Question
from benchmarks.faq_scale import TOPICS
from benchmarks.flows import THINGS, VERBS

SYLLABLES = [start + vowel for start in "bdfgklmnprstvz" for vowel in "aeiou"]
# A heading, its section, and a question that the number answers.
SECTIONS = [
    (
        "Charging",
        "Plug the {name} into a wall socket with the supplied cable. A full charge takes {number} minutes. "
        "The light turns green when it is done, and you can leave it connected overnight.",
        "how long does it take to charge the {name}?",
    ),
    (
        "Filter",
        "Replace the filter of the {name} every {number} days. Switch it off first, and let it cool. "
        "Slide the cover back, lift the old filter out, and press the new one in until it clicks.",
        "how often should I change the filter on my {name}?",
    ),
    (
        "Storage",
        "Keep the {name} indoors, away from damp and direct sun. It can be stored for {number} weeks without use. "
        "After that, run it for a short while so that the seals stay soft.",
        "how long can the {name} be stored without use?",
    ),
]


def names(dice: random.Random, count: int) -> list[str]:
    lines = dice.sample(["".join(each).title() for each in product(SYLLABLES, repeat=3)], count)
    return [f"{line} {dice.choice(KINDS).lower()}" for line in lines]


def manual(dice: random.Random, products: int) -> tuple[bytes, list[Question]]:
    """About 110 words for each product."""
    parts, questions = [], []
    for name in names(dice, products):
        parts.append(f"# {name}")
        for heading, text, question in SECTIONS:
            number = dice.randrange(20, 400)
            parts += f"## {heading}", text.format(name=name, number=number)
            questions.append(Question(question.format(name=name), str(number)))
    return "\n\n".join(parts).encode(), dice.sample(questions, len(questions))


def faq(dice: random.Random, products: int) -> tuple[list[list[str]], list[Question]]:
    """Five entries for each product."""
    entries = [[each.format(name) for each in topic] for name in names(dice, products) for topic in TOPICS]
    questions = [Question(wording, answer) for _, answer, wording in entries]
    return [entry[:2] for entry in entries], dice.sample(questions, len(questions))


def tasks(dice: random.Random, count: int, half: int) -> list[tuple[str, str]]:
    """Verbs and things. The two halves share no thing, so that intents and flows do not compete."""
    return dice.sample(list(product(VERBS, THINGS.split(",")[half::2])), count)
