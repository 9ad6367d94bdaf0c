"""What a message asks about products, apart from which ones."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile

from bot.products import cues
from bot.products.exclusions import Exclusion, exclusions_in
from bot.products.limits import MARK, Bound, without_limits
from knowledge_base.catalogue.names import Mention, Names
from knowledge_base.catalogue.words import SMALL_WORDS

# Many customers type no commas, so a clause also ends where a question plainly starts.
_CLAUSE_END = re.compile(
    r" [,.;:?!](?: |$)| (?=(?:how much|whats the|what is the|(?:know|me|out) the price)\b)"
    r"| (?=(?:and|so|but) (?:i |im )?(?:was |just )?(?:need|want|wanted|wonder\w*|would|id|do you|have you)\b)"
)
_DEGREES = [(re.compile(rf"\b(?:({most})|{more})\b"), is_more, of) for more, most, is_more, of in cues.DEGREES]


@dataclass(frozen=True)
class Degree:
    is_superlative: bool
    is_more: bool
    of: str
    word: str


@dataclass(frozen=True)
class Request:
    text: str
    """The tokens, with "_" for each product that it is about."""
    tokens: list[str]
    """All of them, since any may choose a variant."""
    bounds: list[Bound]
    exclusions: list[Exclusion] = field(default_factory=list)

    def says(self, *any_of: re.Pattern[str] | str) -> bool:
        """Only whole words count."""
        return any((cues.any_of(cue) if isinstance(cue, str) else cue).search(self.text) for cue in any_of)

    @cached_property
    def degree(self) -> Degree | None:
        for form, is_more, of in _DEGREES:
            if found := form.search(self.text):
                return Degree(bool(found[1]), is_more, of, found[0])
        return None

    @cached_property
    def asking(self) -> str:
        """Without the clauses that only set the scene, as in "it's for my sister, what does the _ cost?"."""
        clauses, word = _CLAUSE_END.split(self.text), self.degree.word if self.degree else MARK
        asks = [bool(cues.QUESTION.search(each) or cues.PRICE.search(each) or word in each) for each in clauses]
        if self.says(cues.POLICY) or not any(asks):
            return self.text
        # A word or two may add to the question, as in "the _, engraved, how much?".
        kept = [
            asks[at] or cues.DEMANDING.search(each) or (len(each.split()) <= 2 and (at > 0 or "_" in each))
            for at, each in enumerate(clauses)
        ]
        parts = (each if is_kept else _naming(each) for each, is_kept in zip(clauses, kept, strict=True))
        return " ".join(filter(None, parts))

    @cached_property
    def rest(self) -> list[str]:
        """The words that are neither a product nor a cue. An answer must account for them."""
        text = re.sub(
            r"\b(?:where|wh\w+ country) (?:is|are|was|were|do|does)\b(.*)\b(?:from|made|grown)\b",
            r"\1 origin",
            self.asking,
        )
        text = re.sub(r"\bhow (?:much|many) \w+(?= .*\bhold\b)", "", text)
        text = text.replace(self.degree.word, " ") if self.degree else text
        for cue in (cues.EARLIER_PRICE, cues.FILLING, cues.PRICE, cues.ORDINAL, cues.REPLACED):
            text = cue.sub(" ", text)
        return [word for word in text.split() if word[0].isalnum() and word not in SMALL_WORDS]

    @property
    def is_limited(self) -> bool:
        return bool(self.bounds or self.exclusions)

    @property
    def is_shopping(self) -> bool:
        return self.is_limited or self.says(cues.PRICE, cues.STOCK, cues.SELLING)

    @property
    def is_bare(self) -> bool:
        """Whether it asks nothing of its own, like "and the blue one?"."""
        others = (cues.EARLIER_PRICE, cues.OPTIONS, cues.COMPARE, cues.FITS, cues.REPLACED, cues.DESCRIBE)
        return not (self.is_shopping or self.degree or self.says(*others))

    @property
    def is_yes_or_no(self) -> bool:
        return self.says("^(and |so )?(is|are|does|do|can|will|has|have)") and not self.says(r"\b(not|or|non)\b")

    @property
    def sentence(self) -> str:
        """For the models, which know nothing of a shop's names."""
        text = re.sub(r"(?:\b(?:the|an?|your|this|that) )?_", "it", cues.ORDINAL.sub("it", self.text))
        text = re.sub(r"\bit ones?\b", "it", text).replace("do it", "does it").replace("are it", "is it")
        return re.sub(r" (?=[,.;:?!])", "", text.replace(MARK, "")).rstrip(".?! ") + "?"

    def without(self, words: set[str]) -> "Request":
        return replace(self, text=" ".join(word for word in self.text.split() if word not in words))


@dataclass(frozen=True)
class Question:
    tokens: list[str]
    mentions: list[Mention]
    bounds: list[Bound]
    exclusions: list[Exclusion] = field(default_factory=list)

    def about(self, mentions: Sequence[Mention]) -> Request:
        masked = list(self.tokens)
        for mention in sorted(mentions, key=lambda each: -each.start):
            masked[mention.start : mention.stop] = ["_"]
        return Request(" ".join(masked), self.tokens, self.bounds, self.exclusions)

    def words_of(self, mention: Mention) -> list[str]:
        return self.tokens[mention.start : mention.stop]


def parse(text: str, names: Names) -> Question:
    text, bounds = without_limits(text)
    question = Question(*names.read(text), bounds)
    return _without_exclusions(question, names) or question


def _without_exclusions(question: Question, names: Names) -> Question | None:
    """With a mark in place of each, if they all narrow a kind of product that it asks for."""
    if not (exclusions := exclusions_in(question.tokens)):
        return None
    left = list(question.tokens)
    for each in reversed(exclusions):
        left[each.start : each.stop] = [MARK]
    lifted = Question(*names.read(" ".join(left)), question.bounds, exclusions)
    for kind in lifted.mentions:
        is_open = kind.is_kind and len(kind.products) > 1 and not lifted.about([kind]).says("(the|this|that|my) _")
        if is_open and all(each.can_be_judged(names.index, kind.pool) for each in exclusions):
            return lifted
    return None


def _naming(clause: str) -> str:
    """What may belong to the product's name, as the cover does in "I like the _ cover"."""
    before, mark, after = clause.partition("_")
    if not mark:
        return ""
    following = takewhile(lambda word: word not in SMALL_WORDS, after.split())
    return " ".join([*re.findall(r"\w+ for (?:the |an? |my )?$", before), "_", *following])
