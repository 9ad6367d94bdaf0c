"""Reduces English Markdown to terms, so that two wordings of one fact compare equal."""

import re

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

LINK = re.compile(r"!?\[((?:\\.|[^\]\\])*)\]\([^)\s]*\)")
LIST_MARKER = re.compile(r"^ *(?:[-*+]|\d+[.)]) ", re.MULTILINE)
# A link, an address, a figure or a code is one token. So is any sign other than plain punctuation.
TOKEN = re.compile(
    rf"{LINK.pattern}|[\w.+-]*\w(?:[@/]|://|\.(?=\w))[^\s]*(?<![.,;:!)])"
    r"""|[-.]?\d(?:[.,:-]?\d)*\w*["']?|\w+|\\.|[^\s.,;:!'"“”()—-]"""
)
OPENING_CONDITION = re.compile(
    r"(?:^|(?<=[.!]\s))((?:If|When|Unless|Until|Once|As soon as|As long as) [^,.\n]+), (.+?)(?=[.!](?:\s|$))"
)
STEMMER = TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.stemmer("english")).build()
PHRASES = {
    r"\*\*|'(?:s|re|ll|ve)\b": "",
    r"\b(?:can't|cannot|unable to)\b": "can not",
    r"\bwon't\b": "will not",
    r"n't\b": " not",
    r"\b(?:free of charge|(?:at )?no (?:charge|cost))\b": "free",
    r"\b(?:as|so) long as\b|\bprovided that\b": "if",
    r"\b(?:have|has) to\b": "must",
    r"\bas well(?: as)?\b": "and",
    r"\bup to\b": "upto",
}
NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve"
SYNONYMS = """can able, must need require, buy purchase, cost price, start begin, choose pick select, ship deliver
delivery, help assist, get receive, pay payment, because since, photo picture photograph, usually normally typically,
faulty defective, press push, reply respond, go goes, our us, you your"""
# The only words that a rewording may add or lose. None of them agrees, denies, counts or limits.
# "We" is not one, because it turns a step for the customer into a promise by the shop.
GLUE = """a also an and are as at be been being do does for get has have here in is it its of on our please simply
so sorry that the their them then there these they this those to unfortunately will with you"""


def _stem(word: str) -> str:
    """Keeps tenses apart: "we refund" is not "we have refunded", nor "we are refunding"."""
    return STEMMER.analyze(word.lower())[0] + "".join(re.findall("(?<!e)ed$|ing$", word))


SAME = {_stem(word): _stem(group.split()[0]) for group in SYNONYMS.split(",") for word in group.split()}
SAME |= {_stem(word): str(value) for value, word in enumerate(NUMBERS.split())}


def conditions_last(text: str) -> str:
    """Turns "If A, B" into "B If A", the one change of order that is safe."""
    return OPENING_CONDITION.sub(r"\2 \1", text)


def terms(text: str) -> list[str]:
    text = LIST_MARKER.sub("", conditions_last(text)).replace("’", "'")
    for phrase, plain in PHRASES.items():
        text = re.sub(phrase, plain, text, flags=re.IGNORECASE)
    tokens = (match[0] for match in TOKEN.finditer(text))
    # Codes, addresses and units such as mW stay exactly as written.
    return [
        SAME.get(_stem(token), _stem(token)) if re.fullmatch("[A-Za-z][a-z]*", token) else token for token in tokens
    ]


IGNORED = set(terms(GLUE))
BINDING = set(terms("not no never without if unless until when once only except within before after from or"))
BINDING |= set(terms("over under above below least most more less upto per we"))
# These may come and go, but one must not replace another: "your number" for "our number", "in 3 days" for "for 3 days".
RIVALS = ({"our", "you"}, {"it", "they"}, {"at", "for", "in", "on", "to", "with"})


def facts(text: str) -> list[str]:
    return [term for term in terms(text) if term not in IGNORED]


def names(text: str) -> set[str]:
    """Words with a capital in the middle of a sentence."""
    return set(re.findall(r"(?<=[\w,] )[A-Z]\w*", text.replace("**", "")))
