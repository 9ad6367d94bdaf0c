"""Hides personal details in text that may be published. It errs toward hiding: an admin can type a word back."""

import re
from collections.abc import Callable, Collection, Iterable
from functools import cached_property, lru_cache, partial

import numpy as np

from bot.answering.questions import clipped
from bot.models.runtime import Embedder

MASK = re.compile(r"\\?\[(?:name|e-mail|phone|card|account|order number|address|personal link)\\?\]", re.IGNORECASE)

_WORD = r"[A-ZÀ-ÖØ-Þ][^\W\d_]+(?:['’-](?!s\b)[^\W\d_]+)*|O['’][A-Z]\w+"
_STREET = (
    r"street|st|road|rd|avenue|ave|lane|ln|drive|close|court|crescent|boulevard|blvd|terrace|square|gardens|grove|mews"
)
_NOT_A_STREET = r"(?!(?:the|an?|of|to|on|for|and|or|in|at|off|days?|hours?|minutes?|miles?|km|kg|inch|speed|test)\b)"
_POSTCODE = r"[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] \d[A-Z]\d"
_ADDRESS = (
    r"(?:\b(?i:flat|apt|apartment|unit|suite)\.? ?\w{1,5},? )?"
    rf"\b\d{{1,5}}[a-zA-Z]?,? (?:(?i:(?:{_NOT_A_STREET}[\w'’.-]{{1,20}} ){{1,3}}(?:{_STREET}))"
    r"|(?:[A-Z][\w'’.-]{1,20} ){1,3}(?:Way|Place|Pl|Dr|Ct|Hill|Row|Walk|Park|Parkway|Highway))\b"
    r"(?:,? (?i:flat|apt|apartment|unit|suite)\.? ?\w{1,5})?"
    rf"(?:, [A-Z][a-z]+(?: [A-Z][a-z]+)?){{0,2}}(?:,? (?:[A-Z]{{2}} )?(?:\d{{5}}(?:-\d{{4}})?|{_POSTCODE})\b)?"
    rf"|\b(?:{_POSTCODE})\b|\b(?i:p\.? ?o\.? box) \d+|\b\w{{2,30}}(?:straße|strasse|straat|weg|gatan) \d+\w?"
)
_UNIT = r"(?! ?(?:%|days?|weeks?|months?|hours?|items?|units?|pieces?|mAh|km|miles)\b)"
# A parameter, a long number or a token, as in a link that tracks a parcel or resets a password.
_KEY_IN_LINK = r"[?&#][\w-]{1,40}=|\d{5}|/(?=[a-z]{0,40}\d)[a-z\d]{8}"
# In order: what an earlier rule has taken, a later one does not see. Only the group `it`, if there is one, is hidden.
RULES = [
    (label, re.compile(pattern))
    for label, pattern in [
        ("personal link", rf"(?i)(?:https?://|www\.)(?=\S{{0,300}}?(?:{_KEY_IN_LINK}))[^\s<>]*[^\s<>.,;:!?)]"),
        ("e-mail", r"(?<![\w.+'-])[\w.+'-]+(?:@|%40)[\w-]+(?:\.[\w-]+)+"),
        ("account", r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){3,7}(?: ?[A-Z\d]{1,3})?\b"),
        ("card", r"(?<![\w+])\d{4}(?:[ -]?\d){11,15}\b"),
        ("card", r"(?i)(?:\b(?:ending|ends|last (?:four|4)(?: digits)?|cv[vc])(?: in| with| are| is|:)? |[*•x]{4}[ -]?)"
         r"(?P<it>\d{3,4})\b"),
        ("address", _ADDRESS),
        ("order number", r"(?i)\b(?:order|invoice|tracking|booking|ref|reference|ticket|case|rma|serial|account)"
         r"(?:[ .:]{1,2}(?:number|no|nr|id|code|is|was))*[ .:]{0,2}"
         rf"(?P<it>#?(?<![a-z])(?=[a-z-]{{0,8}}\d(?:-?\w){{2}})\w+(?:-\w+)*)\b{_UNIT}"),
        ("phone", r"(?<![\w.,/£$€-])(?!\d{4}-\d\d-\d\d\b|\d\d?[.-]\d\d?[.-]\d\d|\d{3,4} ?- ?\d{4}\b(?![ -]\d))"
         r"\+?\(?\d(?:[ .()-]{0,2}\d){8,14}\b|\b\d{3}-\d{4}\b"),
        ("order number", rf"#\w*\d{{3}}[\w-]*|\b[A-Z]{{2,4}}-\d{{4,}}\b"
         rf"|(?<![\w£$€.,])(?=\w{{0,30}}\d{{6}})\w+\b{_UNIT}"),
    ]
]  # fmt: skip
REFERENCE = re.compile(r"(?i)(?<![\w£$€.,-])[a-z-]{0,8}\d{4}[\w-]*")
CAPITALISED = re.compile(rf"(?<![\w\[])(?:{_WORD})(?: (?:(?:van|von|de|da|der|al|bin) )*(?:{_WORD})){{0,3}}")
ANY_WORD = re.compile(r"(?<![\w\[])[^\W\d_]{2,}\b(?!\]|-mail\])")
INTRODUCED = re.compile(
    r"\b(?i:my name(?: is|['’]s)|name:|under the name(?: of)?|(?:mrs?|ms|miss|dr)\.?(?= (?-i:[A-Z]))) "
    rf"(?P<name>(?:{_WORD})(?: (?:{_WORD})){{0,2}}|[a-z]{{2,}}(?= |\b)(?: [a-z]{{2,}}(?=[,.]| and\b|$))?)"
)
ADDRESSED = re.compile(r"(?i)\b(?:hi|hello|hey|dear|thanks|thank you|regards|cheers|i['’]?m|i am|this is),?\s+(\w+)")
NOT_NAMES = {"the", "my", "your", "a", "an", "is", "on", "in", "not", "out", "it", "wrong", "spelt", "spelled", "and"}

# A capitalised word is a name when its nearest neighbours among these are.
PEOPLE = (
    "Sarah James Maria Mohammed Priya Wei Tom Emma Olga Kenji Fatima Carlos Dave Chloe Aisha Lars Nguyen Smith Patel "
    "Garcia Kowalski Murphy Okafor Johnson Rossi Müller Ben Kate Raj Yuki Sam Alex"
)
THINGS = (
    "Norway France Canada Germany Ireland Australia Japan Texas Manchester Berlin Chicago Europe Scotland PayPal Visa "
    "Amazon Google Apple Samsung Bosch Shimano Klarna Android Windows Bluetooth FedEx Monday Sunday Christmas March "
    "July English Spanish Please Thanks Hello Sorry Yes What How Can Does The We Our You It If My Is Delivery Returns "
    "Battery Settings Premium Account Order Just Unfortunately Press Great Mail Pay Express Team Best There Black Pro"
)
NEIGHBOURS, MARGIN = 3, 0.07
# Each word that might be a name costs a pass of the embedder.
MOST_ADDRESSED = 20


class Masker:
    def __init__(self, embedder: Embedder, is_shops_word: Callable[[str], bool]) -> None:
        """A word in the shop's own sources, such as a product's name, is hidden only when it is given as a name."""
        self._embedder, self._is_shops_word = embedder, is_shops_word
        self._sounds_like_a_name = lru_cache(10_000)(self._is_near_names)

    def warm(self) -> None:
        """Embeds the example words now, so that no page has to wait for them."""
        self._sounds_like_a_name("Ann")

    def masked(self, text: str, names: Collection[str] = (), most_words: int | None = None) -> str:
        """`names` are those known from elsewhere in the conversation, and its order numbers."""
        known = {*names, *references_in(text)}
        for label, rule in RULES:
            text = rule.sub(partial(_hidden, label), text)
        text = REFERENCE.sub(lambda found: "[order number]" if found[0].casefold() in known else found[0], text)
        if most_words:  # Only now, or half of a number could be left.
            text = clipped(text, most_words)
        known |= self.names_in([text])
        text = CAPITALISED.sub(lambda found: self._without_name(found[0], known), text)
        text = ANY_WORD.sub(lambda found: "[name]" if found[0].casefold() in known else found[0], text)
        return re.sub(r"\[name\](?: \[name\])+", "[name]", text)

    def names_in(self, texts: Iterable[str]) -> set[str]:
        """The words, in lower case, with which people introduce themselves or address each other."""
        text, names = "\n".join(texts), set[str]()
        for name in INTRODUCED.findall(text):
            words = name.casefold().split()
            names.update(words if words[0] not in NOT_NAMES else ())
        addressed = (word for word in ADDRESSED.findall(text)[:MOST_ADDRESSED] if len(word) > 2)
        names.update(word.casefold() for word in addressed if self._sounds_like_a_name(word.title()))
        return names - NOT_NAMES

    def _without_name(self, run: str, known: Collection[str]) -> str:
        """Whatever follows a first name in a run of capitalised words is taken for the surname."""
        words = run.split()
        for at, word in enumerate(words):
            lower = word.casefold()
            if lower in known or (word.istitle() and not self._is_shops_word(lower) and self._sounds_like_a_name(word)):
                return " ".join([*words[:at], "[name]"])
        return run

    def _is_near_names(self, word: str) -> bool:
        cosines = np.einsum("wd,d->w", self._examples, self._embedder.embed([word])[0])
        people, things = np.split(cosines, [len(PEOPLE.split())])
        return bool(np.sort(people)[-NEIGHBOURS:].mean() > np.sort(things)[-NEIGHBOURS:].mean() + MARGIN)

    @cached_property
    def _examples(self) -> np.ndarray:
        return self._embedder.embed([*PEOPLE.split(), *THINGS.split()])


def references_in(text: str) -> set[str]:
    """The order numbers that a message calls so, or that are all it says, as in an answer to "Which order?"."""
    called = [found[0] for label, rule in RULES if label == "order number" for found in rule.finditer(text)]
    alone = [text] if len(text.split()) == 1 else []
    return set(REFERENCE.findall(" ".join([*called, *alone]).casefold()))


def _hidden(label: str, found: re.Match[str]) -> str:
    kept = found.string[found.start() : found.start("it")] if "it" in found.re.groupindex else ""
    return f"{kept}[{label}]"
