"""How an answer is compared with a reference, as in SQuAD and CoQA."""

import re
from collections import Counter


def normal_words(text: str) -> list[str]:
    return [word for word in re.sub(r"[^\w\s]", "", text.lower()).split() if word not in ("a", "an", "the")]


def word_f1(answer: str, reference: str) -> float:
    said, wanted = Counter(normal_words(answer)), Counter(normal_words(reference))
    return 2 * (said & wanted).total() / (said.total() + wanted.total() or 1)


def exact_match(answer: str, reference: str) -> float:
    return float(normal_words(answer) == normal_words(reference))


def rouge_l(answer: str, reference: str) -> float:
    """F1 over the longest run of words that both have in the same order, gaps allowed."""
    said, wanted = normal_words(answer), normal_words(reference)
    longest = [0] * (len(wanted) + 1)
    for word in said:
        before = longest[:]
        for at, other in enumerate(wanted):
            longest[at + 1] = before[at] + 1 if word == other else max(before[at + 1], longest[at])
    return 2 * longest[-1] / (len(said) + len(wanted) or 1)
