"""Small differences that make two like-sounding questions different ones. The models are nearly deaf to them."""

import re
from collections.abc import Callable, Collection

from bot.answering.spelling import respelled
from knowledge_base.faq.index import Wording, names_in
from knowledge_base.search.keywords import terms

CODE = re.compile(r"\b([a-z]{0,12}?)-?(\d+(?:\.\d+)?)([a-z]{0,3})\b", re.IGNORECASE)
NEGATION = re.compile(
    r"\b(?:not|no|never|without|cannot|non|\w+n['’]t|(?:ca|wo|do|does|did|is|are|was|has|have)nt)\b", re.IGNORECASE
)
PARTICLE = re.compile(
    r"\b([a-z]+)(?: (?:it|them|me|(?:the|my) \w+(?= (?:on|off|up|down)\b)))?[ -](on|off|in|out|up|down|to|from)\b"
    r"|\b(log|sign|check|opt)(in|out)\b"
)
UNDOING = re.compile(r"\b(?:remov|delet|stop|undo|cancel|revok|off\b|rid\b)", re.IGNORECASE)
LONGEST_ABBREVIATION = 3
OPPOSITE_PARTICLES = [{"on", "off"}, {"in", "out"}, {"up", "down"}, {"to", "from"}]
OPPOSITE_PREFIXES = [
    *(("", prefix) for prefix in ("un", "de", "dis")),
    *[("up", "down"), ("im", "ex"), ("in", "ex"), ("en", "dis"), ("in", "de"), ("min", "max"), ("before", "after")],
]


def contradicts(question: str, wording: Wording) -> bool:
    return _another_code(question, wording) or _negates(question, wording.text) or _opposes(question, wording.text)


def another_name(question: str, wording: Wording, known_names: Collection[str], knows: Callable[[str], bool]) -> bool:
    """Whether the wording names one thing, such as a product or a country, and the question another."""
    entry = wording.entry
    own = " ".join([*entry.questions, entry.answer]).lower()
    question = respelled(question, knows, set(re.findall(r"\w+", own)).__contains__)
    asked = question.lower()
    if all(name[:5] in asked for name in names_in(wording.text)):
        return False
    unmet, capitalised = set(terms(question)) - set(terms(own)), names_in(question)
    initials = {name[0] for name in names_in(wording.text)}

    def is_name(word: str) -> bool:
        if len(word) <= LONGEST_ABBREVIATION and word[0] in initials:
            return False
        # Among many other new words, a rare one is as likely a slip as a name.
        is_rare = len(word) > 4 and len(unmet) <= 2 and not any(map(knows, [word, word[:-1], *terms(word)]))
        return word in capitalised or word in known_names or is_rare

    return any(is_name(word) for word in re.findall(r"[^\W\d]{2,}", asked) if unmet.intersection(terms(word)))


def with_codes_as_in(question: str, words: Collection[str]) -> str:
    """Writes "e4" as "e04" if the FAQ's words have it so. To the embedder, the two are unrelated."""

    def known(found: re.Match[str]) -> str:
        letters, number, ending = (part.lower() for part in found.groups())
        spellings = (f"{letters}{zeros}{number.lstrip('0')}{ending}" for zeros in ("", "0", "00"))
        is_fine = not letters or found[0].lower() in words
        return found[0] if is_fine else next((each for each in spellings if each in words), found[0])

    return CODE.sub(known, question)


def _is_negative(text: str) -> bool:
    return bool(NEGATION.search(text))


def _another_code(question: str, wording: Wording) -> bool:
    def lacks(text: str, other: str) -> bool:
        """Whether `other` has a code that the text has not. "K200", "k-200" and "200" agree."""
        own = CODE.findall(text.lower())
        return not all(any(_agree(code, each) for each in own) for code in CODE.findall(other.lower()))

    return lacks(" ".join(wording.entry.questions), question) and lacks(question, wording.text)


def _agree(code: tuple[str, str, str], other: tuple[str, str, str]) -> bool:
    same_letters = code[0] == other[0] or not (code[0] and other[0])
    return same_letters and code[1].lstrip("0") == other[1].lstrip("0") and code[2] == other[2]


def _negates(question: str, wording: str) -> bool:
    """Only where little else differs: "I can't find the label" does ask where the label is."""
    asked, worded = (set(terms(NEGATION.sub(" ", text))) for text in (question, wording))
    if _is_negative(question) == _is_negative(wording):
        return False
    return asked == worded or (_is_negative(wording) and worded <= asked)


def _opposes(question: str, wording: str) -> bool:
    asked, worded = _particles(question), _particles(wording)
    for verb, particle in asked - worded:
        if any(verb == own and {particle, other} in OPPOSITE_PARTICLES for own, other in worded - asked):
            return True
    # "Remove a friend" is "unfriend", and "not labelled" is "unlabelled".
    if len({_is_negative(text) or bool(UNDOING.search(text)) for text in (question, wording)}) > 1:
        return False
    ours, theirs = (set(terms(text)) for text in (question, wording))
    return any(
        word.startswith(prefix) and other + word.removeprefix(prefix) in theirs - ours
        for word in ours - theirs
        for pair in OPPOSITE_PREFIXES
        for prefix, other in (pair, pair[::-1])
    )


def _particles(text: str) -> set[tuple[str, str]]:
    """Such as ("turn", "off"), with the verb as its stem."""
    found = [(verb or joined, particle or own) for verb, particle, joined, own in PARTICLE.findall(text.lower())]
    pairs = {(stem, particle) for verb, particle in found for stem in terms(verb)}
    # Going from one thing to another, it has both directions.
    both = {"to", "from"} if re.search(r"\bfrom\b.*\bto\b", text.lower()) else set()
    return {pair for pair in pairs if pair[1] not in both}
