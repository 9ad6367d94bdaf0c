"""What a message asks about products, apart from which ones."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from knowledge_base.catalogue.names import Mention, Names
from knowledge_base.catalogue.units import NUMBER, UNITS, measure, number
from knowledge_base.catalogue.words import SMALL_WORDS

# Each is searched for in the message's tokens, with "_" where a product was named.
PRICE = re.compile(
    r"\bhow much(?! (?!(is|are|for|do|does|did|would|will|was|were|it|they|the|each|please|pls|now|in|money)\b)\w)"
    r"|\b(prices?|priced|pricing|costs?|costing|how (expensive|dear)|(go|goes|going|sell|sells|selling|retails?) for"
    r"|(set|sets) (me|you) back|you (charge|asking)|the damage)\b|[£$€] \?"
)
EARLIER_PRICE = re.compile(
    r"\b(before (the |it was |any )?(sale|discount|reduction|offer|reduced|discounted)|used to (be|cost)|rrp"
    r"|(original|full|regular|usual|normal|old|previous|list|was) price|on (sale|offer)|in the sale|reduced|discounted"
    r"|(originally|normally|usually)|marked down|how much was|(was|were|cost)( the)? (_|it|they|price) before(?! \w))\b"
)
STOCK = re.compile(r"\b(stock|stocked|available|availability|sold out|left|unavailable|discontinued)\b")
SELLING = re.compile(
    r"\b((you|u|ya) (still |also |guys )?(have|sell|stock|carry|got|offer|do)|(have you|youve) got|got (any|an?)|is there an?"
    r"|are there|^any|looking for|(i|we) (need|want)|^need|^want|show me|list|(can|could) i (buy|get)|im after)\b"
)
ANYTHING = re.compile(
    r"\b(anything|something|things?|items?|products?|stuff|gifts?|presents?|ones?|what can i (get|buy))\b"
)
OPTIONS = re.compile(
    r"\b(comes? in|options|variants|versions|choices|(bigger|smaller|larger)( \w+)? (_|one|size|version))\b"
)
COMPARE = re.compile(r"\b(compared?|comparison|differences?|differ|vs|versus)\b")
FITS = re.compile(
    r"\b(fits?|compatible|(works?|go|goes|use|used)( _| it)? (with|on)|(put|mount|attach) (an? |the )?_ (on|to)|suitable for|accessor(y|ies)|spares)\b"
)
REPLACED = re.compile(r"\b(replaced|replaces|successor|superseded|newer (model|version|one)|replacement for)\b")
DESCRIBE = re.compile(
    r"\b(tell me( more)? about|describe|(info|information|details|more) (on|about)|^what(s| is| are) (the |an? )?_ ?\??$)"
)
PROCEDURE = re.compile(
    r"\b(how (do|can|should|would|could) (i|we|you|one)|how to|how (often|come)|why|what (do|should|can) i do|what if|what happens"
    r"|wont|not working|stopped|broken?|faulty|damaged|my _|i (bought|ordered|received)|do i need|where (can|do) i|are you (available|open))\b"
)
INTERNAL = re.compile(
    r"\b(costs? (you|the shop|to (make|produce))|(you|shop) (pay|paid|buy|make on)|your costs?|(cost|trade|buying|purchase) price"
    r"|unit cost|cost per item|margins?|mark ?up|profit|suppl(ier|iers|ies)|vendor|wholesale|internal)\b"
)
# The shop's policies, rather than its products.
POLICY = re.compile(
    r"\b(deliver\w*|ship(s|ped|ping)?|postage|post|returns?|refunds?|exchange|cancel\w*|orders?|pay|payments?|financ\w+"
    r"|vouchers?|coupons?|vat|tax|match|opening|open|hours|account|collect\w*|hire|rent\w*|repairs?|insur\w+)\b"
)
PRONOUN = re.compile(
    r"(?<!\bis )\bit\b(?! (take|takes|possible|cost to)\b)|\bis it\b(?! (possible|true|ok|okay|free to)\b)"
    r"|\b(its|they|them|their|these|those|both|(this|that) (one|product|item|model)|(is|does|for|about|of|s) (this|that))\b"
)
CARRYING_ON = re.compile(r"^((and|so|ok|but) )*(and|what about|how about|same for|actually|no|sorry|i meant?)\b")
ORDINAL = re.compile(
    r"\b(?:the|number|option) (first|1st|former|1|second|2nd|2|third|3rd|3|fourth|4th|4|fifth|sixth|last|latter|other)\b(?= one| [^a-z]|$| (?:is|in|cost|costs|come|have|weigh|and|or|please)\b)|^(first|second|third|fourth|last) one\b"
)
ORDINALS = {
    **dict.fromkeys(["first", "1st", "former", "1"], 0),
    **dict.fromkeys(["second", "2nd", "2"], 1),
    **dict.fromkeys(["third", "3rd", "3"], 2),
    **dict.fromkeys(["fourth", "4th", "4"], 3),
    **{"fifth": 4, "sixth": 5, "last": -1, "latter": -1},
}
# The comparative and superlative, whether more is meant, and what of. With nothing, the question must say.
_DEGREES = [
    (
        "cheaper|less expensive|costs? less|more affordable",
        "cheapest|least expensive|lowest pric\\w+|most affordable|costs? (?:the )?least",
        False,
        "price",
    ),
    (
        "dearer|pricier|more expensive|costs? more",
        "dearest|priciest|most expensive|highest pric\\w+|costs? (?:the )?most",
        True,
        "price",
    ),
    ("lighter|weighs? less", "lightest|weighs? (?:the )?least", False, "weight"),
    ("heavier|weighs? more", "heaviest|weighs? (?:the )?most", True, "weight"),
    ("taller", "tallest", True, "height"),
    ("wider", "widest", True, "width"),
    ("narrower", "narrowest", False, "width"),
    ("faster", "fastest", True, "speed"),
    ("quieter", "quietest", False, "noise"),
    ("further|farther", "furthest|farthest", True, "range"),
    ("longer", "longest", True, "length"),
    ("shorter", "shortest", False, "length"),
    ("bigger|larger", "biggest|largest", True, "size"),
    ("smaller", "smallest", False, "size"),
    ("higher|(?:has|have|with|holds?) more", "highest|(?:the|has) most", True, ""),
    ("lower|(?:has|have|with) less", "lowest|(?:the|has) least|fewest", False, ""),
]
_UNIT = "|".join(re.escape(each) for each in sorted(UNITS.keys() - {"in"}, key=len, reverse=True))
_MONEY = r"pounds?|quid|bucks|dollars?|euros?|gbp|usd|eur|[£$€]"
_AMOUNT = rf"[£$€]? ?({NUMBER})(k\b)? ?(?:({_UNIT})(?!\w)|(?:{_MONEY})(?!\w)|(?![\w-]))"
_BELOW = r"under|below|less than|cheaper than|lighter than|up to|no more than|not more than|at most|within|budget (?:is|of)|only have|max(?= [£$€])"
_ABOVE = r"over|above|more than|at least|heavier than|minimum(?: of)?"
_RANGE = re.compile(rf"\b(?:between|from) {_AMOUNT} ?(?:and|to|-) ?{_AMOUNT}", re.IGNORECASE)
_BOUND = re.compile(
    rf"\b(?:({_BELOW})|{_ABOVE}) {_AMOUNT}|(?<![\w.,]){_AMOUNT} ?or (?:(less|under|below)|more|over)\b", re.IGNORECASE
)
_CUES = (EARLIER_PRICE, PRICE, ORDINAL, REPLACED, re.compile(r"\b(discontinued|unavailable|gifts?|presents?)\b"))


@dataclass(frozen=True)
class Bound:
    low: float
    high: float
    base: str | None
    """The base unit, or None for a price."""


@dataclass(frozen=True)
class Degree:
    is_superlative: bool
    is_more: bool
    of: str
    word: str


@dataclass(frozen=True)
class Question:
    tokens: list[str]
    mentions: list[Mention]
    bounds: list[Bound]

    def about(self, mentions: Sequence[Mention]) -> "Request":
        masked = list(self.tokens)
        for mention in sorted(mentions, key=lambda each: -each.start):
            masked[mention.start : mention.stop] = ["_"]
        return Request(" ".join(masked), self.tokens, self.bounds)


@dataclass(frozen=True)
class Request:
    text: str
    """The tokens, with "_" for each product that it is about."""
    tokens: list[str]
    """All of them, since any may choose a variant."""
    bounds: list[Bound]

    def says(self, cue: re.Pattern[str]) -> bool:
        return bool(cue.search(self.text))

    @property
    def degree(self) -> Degree | None:
        for comparative, superlative, is_more, of in _DEGREES:
            if found := re.search(rf"\b(?:({superlative})|{comparative})\b", self.text):
                return Degree(bool(found[1]), is_more, of, found[0])
        return None

    @property
    def rest(self) -> list[str]:
        """The words that are neither a product nor a cue. An answer must account for them.

        Other clauses are left out, as in "it's for my sister, what does the _ cost?".
        """
        clauses = re.split(r" [,.;:?!](?: |$)", self.text)
        degree = self.degree
        asking = [
            each for each in clauses if _ASKS.search(each) or PRICE.search(each) or (degree and degree.word in each)
        ]
        text = " ".join(
            clauses
            if self.says(POLICY) or not asking
            else [each for each in clauses if each in asking or re.search(r"_ (?!$)", each) or (len(each.split()) <= 2)]
        )
        text = re.sub(r"\bwhere (is|are|was|were|do|does)\b(.*)\b(from|made|grown)\b", r"\2 origin", text)
        for cue in _CUES:
            text = cue.sub(" ", text)
        text = text.replace(degree.word, " ") if degree else text
        return [word for word in text.split() if word[0].isalnum() and word not in SMALL_WORDS]

    @property
    def is_bare(self) -> bool:
        """Whether it asks nothing of its own, like "and the blue one?"."""
        cues = (PRICE, EARLIER_PRICE, STOCK, SELLING, OPTIONS, COMPARE, FITS, REPLACED, DESCRIBE)
        return not (self.bounds or self.degree or any(map(self.says, cues)))

    @property
    def is_yes_or_no(self) -> bool:
        return bool(re.match(r"(and |so )?(is|are|does|do|can|will|has|have) ", self.text)) and not re.search(
            r"\b(not|or|non)\b", self.text
        )

    @property
    def sentence(self) -> str:
        """For the models, which know nothing of a shop's names."""
        text = re.sub(r"(?:\b(?:the|an?|your|this|that) )?_(?: ones?)?", "it", self.text)
        text = ORDINAL.sub("it", text).replace("it one", "it")
        text = text.replace("do it", "does it").replace("are it", "is it").replace("¤", "")
        return f"{re.sub(r' ([,.;:?!])', lambda found: found[1], text).rstrip('.?! ')}?"

    def without(self, words: set[str]) -> "Request":
        return replace(self, text=" ".join(word for word in self.text.split() if word not in words))


_ASKS = re.compile(
    r"^(?:(?:and|but|so) )?(what|whats|which|how|who|where|when|is|are|does|do|can|will|any|have|has|got)\b|¤|\b(stock|available)\b"
)


def parse(text: str, names: Names) -> Question:
    bounds = []

    def between(found: re.Match[str]) -> str:
        unit = found[6] or found[3]
        (low, base), (high, _) = _size(found[1], found[2], found[3] or unit), _size(found[4], found[5], unit)
        bounds.append(Bound(min(low, high), max(low, high), base))
        return " ¤ "

    def beyond(found: re.Match[str]) -> str:
        size, base = _size(*(found.group(2, 3, 4) if found[2] else found.group(5, 6, 7)))
        # "Under 20" leaves out 20 itself.
        step = (
            1e-9 * size
            if re.match(r"under|below|less|cheaper|lighter|over|above|more|heavier", found[0], re.IGNORECASE)
            else 0
        )
        bounds.append(Bound(0, size - step, base) if found[1] or found[8] else Bound(size + step, float("inf"), base))
        return " ¤ "

    return Question(*names.read(_BOUND.sub(beyond, _RANGE.sub(between, text.replace("¤", " ")))), bounds)


def _size(digits: str, thousands: str | None, unit: str | None) -> tuple[float, str | None]:
    if unit and (found := measure(f"{digits} {unit}")):
        return found
    return number(digits) * (1000 if thousands else 1), None
