"""How an answer is compared with a reference, as in SQuAD and CoQA."""

import re
from collections import Counter


def normal_words(text: str) -> list[str]:
    return [word for word in re.sub(r"[^\w\s]", "", text.lower()).split() if word not in ("a", "an", "the")]


def word_f1(answer: str, reference: str) -> float:
    said, wanted = Counter(normal_words(answer)), Counter(normal_words(reference))
    return 2 * (said & wanted).total() / (said.total() + wanted.total() or 1)
