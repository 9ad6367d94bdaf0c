"""Splits names and questions into terms, the same way for both."""

import re
import threading
from functools import lru_cache

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

from knowledge_base.catalogue.units import UNITS

_UNIT = "|".join(re.escape(each) for each in sorted(UNITS, key=len, reverse=True))
_MEASURE = re.compile(rf"(\d+(?:[.,]\d+)?)(?:-|(?! (?:in|bar)\b) )?({_UNIT})")
_TOKEN = re.compile(
    r"[a-z]+(?![\w-]| free\b)"  # Most tokens, so first.
    rf"|\d+(?:[.,]\d+)?(?:-|(?! (?:in|bar)\b) )?(?:{_UNIT})(?![\w-])"
    r"|\d+(?:[.,]\d+)+|\d+(?=-[a-z]{3,}\b(?!-))"  # 1.5, and the 3 of "3-seater".
    r"|[^\W\d_]+[- ]free\b|[^\W_]+(?:-[^\W_]+)*|(?<=\w)\+|[,.;:?!£$€¤&]| [-–—] "
)
_ONE = re.compile(r"\b(?:a|one)(?= (?:kilo|litre|liter|terabyte)\b)")
_ANALYZER = TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.ascii_fold()).filter(Filter.stemmer("english")).build()
_ANALYZING = threading.Lock()
# These may stand before "free" without making a property such as "gluten free".
_NOT_A_PROPERTY = re.compile(r"(is|are|it|for|a|the|get|with|and|offer|have|you|delivery|shipping|returns?) ")

FUNCTION_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a an the this that thats these those it its they them their theirs there theres here i im id ive ill me
        my mine we us our you your yours youre youve u ur he she her his him is are was were be been being am do
        does did doing done have has had having got get gets can could will would should shall may might must
        what whats which who whos whose where wheres when why how hows and or but so if then than as at by for
        from in into of off on onto to with about any anything some something all each every both either also too
        just only really very quite still currently now today right actually exactly roughly again else other
        others another besides apart instead please pls plz thanks thank hi hello hey ok okay yes no sorry mean
        meant oh um well want wanted wanna need needs like look looking after tell know let give show see saw
        find wondering wonder interested thinking buy buying purchase one ones thing things item items product
        products stuff kind kinds sort sorts type types whole entire shop store site website catalogue nice
        lovely much many come comes go goes going say check ask info information details more most less least
        same different moment isnt arent doesnt dont""",
    )
)
# They say what is asked, so they end a product's name unless they are part of it.
ASKING_WORDS = frozenset(
    re.findall(
        r"\w+",
        """price prices priced pricing cost costs costing sell sells selling sold stock stocked available
        availability left out carry offer cheap cheaper cheapest expensive dear dearer dearest pricey pricier
        priciest affordable budget compare compared comparison difference differences differ between vs versus
        options variants versions choices fit fits compatible work works sale reduced discounted originally
        usually normally before list describe first second third fourth fifth sixth 1st 2nd 3rd 4th former latter
        lighter lightest heavier heaviest taller tallest wider widest narrower narrowest faster fastest quieter
        quietest further furthest longer longest shorter shortest bigger biggest larger largest smaller smallest
        higher highest lower lowest""",
    )
)
SMALL_WORDS = FUNCTION_WORDS | ASKING_WORDS
_TEXT_SPEAK = {
    short: word
    for word, shorts in {
        "what": "wat wot wht",
        "whats": "wats wots whts",
        "how": "hw",
        "much": "mch",
        "have": "hav hv",
        "please": "plse plez",
        "thanks": "thx thanx",
        "about": "abt",
        "available": "avail",
        "the": "teh",
        "you": "ya yall",
    }.items()
    for short in shorts.split()
}
_NUMBERS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
# Word vectors put "necklace" nearer to "bracelet" than "jumper" to "sweater", so they cannot stand in for this list.
_SAME = """
    sofa couch settee|jumper sweater pullover|trousers pants|trainers sneakers|tee tshirt|coat jacket|hoodie hoody
    |backpack rucksack|handbag purse|cushion pillow|lamp light|torch flashlight|tv television telly|bike bicycle
    |fridge refrigerator|laptop notebook|phone smartphone mobile|earbuds earphones|cable lead|cup mug|rug carpet
    |duvet comforter|wardrobe closet|cot crib|pushchair stroller buggy|nappy diaper|tap faucet|biscuit cookie
    |sweets candy|tyre tire|mudguard fender|spanner wrench|wood wooden|wool woollen woolen|gold golden|grey gray
    |colour color|flavour flavor|aluminium aluminum|jewellery jewelry|yoghurt yogurt|chequered checkered checked
    |men mens man|women womens woman ladies|kids children childrens child|medium m
    |large big l larger bigger|small little s smaller
    |spare replacement extra|memory ram|screen display|processor cpu|warranty guarantee|brand manufacturer
    |material fabric
"""


@lru_cache(200_000)
def stem(word: str) -> str:
    if any(map(str.isdigit, word)):
        return word
    if word in _NUMBERS:
        return str(_NUMBERS.index(word) + 2)
    with _ANALYZING:
        return "".join(_ANALYZER.analyze(word))


SYNONYMS = {stem(word): {*map(stem, group.split())} for group in _SAME.split("|") for word in group.split()}


def alike(term: str) -> set[str]:
    return SYNONYMS.get(term) or {term}


def tokens(text: str) -> list[str]:
    """Words and punctuation, in lower case. A code such as "AB-100" is one word, and so is "16 GB"."""
    text = text.casefold().replace("'", "").replace("’", "").replace("t-shirt", "tshirt").replace(" t shirt", " tshirt")
    found: list[str] = []
    for token in _TOKEN.findall(_ONE.sub("1", text)):
        if token.isalpha():
            found.append(_TEXT_SPEAK.get(token, token))
        else:
            found += _regularised(token)
    return found


@lru_cache(65_536)
def _regularised(token: str) -> list[str]:
    if measured := _MEASURE.fullmatch(token):
        return [measured[1].replace(",", ".") + UNITS[measured[2]].replace("_", "")]
    if token[0] == " ":
        return [","]
    if token.endswith("free") and not _NOT_A_PROPERTY.match(token):
        return [re.sub("[- ]", "", token)]
    if any(map(str.isdigit, token)):
        return [token.replace("-", "").replace(",", ".")]
    return re.split("[- ]", {"+": "plus", "&": "and"}.get(token, token))


def words(text: str) -> list[str]:
    return [token for token in tokens(text) if token[0].isalnum()]


@lru_cache(20_000)
def terms(text: str) -> tuple[str, ...]:
    return tuple(map(stem, words(text)))


def code(text: str) -> str:
    """Codes are the same whatever their case and punctuation."""
    return re.sub(r"[\W_]", "", text.casefold())
