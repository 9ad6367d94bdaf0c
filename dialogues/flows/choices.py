"""Which of the choices a customer means, by button, number, keyword or meaning."""

import re
from collections.abc import Iterable, Sequence

from text_to_num import alpha2digit

from dialogues.flows import cues
from dialogues.flows.format import Choice
from dialogues.flows.message import Message

# Asking again costs less than taking the wrong branch, so the best must be near and clearly the nearest.
LEAST_LIKENESS, LEAST_MARGIN = 0.42, 0.07
POSITION = re.compile(r"(?:the |option |number )?(?:(\d\d?)(?:st|nd|rd|th)?|last)(?: 1| one| option)?(?: please)?")


def words_of(text: str) -> str:
    return " ".join(re.findall(r"\w+", re.sub(r"['’]", "", text.casefold())))


def has_yes(labels: Iterable[str]) -> bool:
    return any(words_of(label).partition(" ")[0] == "yes" for label in labels)


def mentioned(choices: Sequence[Choice], text: str) -> Choice | None:
    """The one choice whose own words are in the text, and not denied there."""
    clauses = [f" {words_of(clause)} " for clause in re.split(r"[,.;!?] | but ", text)]
    found = {}
    for choice in choices:
        for phrase in map(words_of, choice.phrases):
            before = [clause.partition(f" {phrase} ")[0] for clause in clauses if f" {phrase} " in clause]
            if phrase not in ("", "yes", "no") and any(not cues.NEGATION.search(each) for each in before):
                found[phrase] = choice
    longest = {each.label: each for phrase, each in found.items() if sum(phrase in other for other in found) == 1}
    return next(iter(longest.values())) if len(longest) == 1 else None


def chosen(choices: Sequence[Choice], message: Message) -> Choice | None:
    text, words = message.text, words_of(message.text)
    for choice in choices:
        if text == choice.label or (words and words in map(words_of, choice.phrases)):
            return choice
    if position := POSITION.fullmatch(alpha2digit(words, "en", threshold=0)):
        number, has_numbers = int(position[1] or len(choices)), any(re.search(r"\d", each.label) for each in choices)
        if 0 < number <= len(choices) and not (has_numbers and words.isdigit()):
            return choices[number - 1]
    if cues.UNSURE.search(text):
        return next((choice for choice in choices if any(map(cues.UNSURE.search, choice.phrases))), None)
    polar = {words_of(choice.label).partition(" ")[0]: choice for choice in choices}
    answer = "no" if cues.NO.match(text) else "yes" if cues.YES.match(text) else None
    if {"yes", "no"} <= polar.keys():
        if answer == "yes" and (cues.NEGATION.search(text) or cues.HEDGE.search(text)):
            return None  # "OK, it still won't start."
        return (
            polar.get(answer or "")
            or mentioned(choices, text)
            or polar.get(message.built_in)
            or _near(choices, message)
        )
    return mentioned(choices, text) or _near(choices, message)


def is_guess(choices: Sequence[Choice], text: str) -> bool:
    """Whether a choice could have been taken from this text only by its meaning."""
    words = words_of(text)
    is_plain = cues.YES.match(text) or cues.NO.match(text) or POSITION.fullmatch(alpha2digit(words, "en", threshold=0))
    return not (is_plain or mentioned(choices, text) or any(text == choice.label for choice in choices))


def _near(choices: Sequence[Choice], message: Message) -> Choice | None:
    def likeness(choice: Choice) -> float:
        return max((message.likeness(phrase) for phrase in choice.phrases if is_comparable(phrase)), default=0)

    # Sentence vectors barely see a "not", so one that denies a choice's own words must not count as near it.
    def is_comparable(phrase: str) -> bool:
        is_opposite = bool(cues.NEGATION.search(phrase)) != bool(cues.NEGATION.search(message.text))
        shares_words = set(words_of(phrase).split()) & {word for word in words_of(message.text).split() if word[3:]}
        return words_of(phrase) not in ("yes", "no") and not (is_opposite and (shares_words or len(choices) == 2))

    best, *others = sorted(choices, key=likeness, reverse=True)
    second = likeness(others[0]) if others else 0
    return best if likeness(best) >= max(LEAST_LIKENESS, second + LEAST_MARGIN) else None
