"""Decides which products a message is about, from its own words and the transcript alone."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from bot.products import cues
from bot.products.questions import Question, Request, parse
from bot.products.readings import Context, Reading
from bot.products.recall import Recall
from bot.products.wording import NOT_FOUND, WHICH_ONE
from dialogues.utterance import Utterance
from knowledge_base.catalogue.index import HEAD, OPTION, STRONG, Index
from knowledge_base.catalogue.names import Mention, Names
from knowledge_base.catalogue.words import stem, terms

EXCHANGES = 6
_PAIRING = re.compile(r"\b(and|or|vs|versus|than|fits?|compatible|(works?|go|goes|compared?) (with|to|on))\b")


class Interpreter:
    """Good for one index."""

    def __init__(self, index: Index, is_english: Callable[[str], bool]) -> None:
        self.index, self._names, self._recall = index, Names(index, is_english), Recall(index)
        # A turn reads its message more than once, and the next turn reads it again as history.
        self.parse = lru_cache(128)(lambda text: parse(text, self._names))
        self._written_out = lru_cache(128)(self._names.written_out)

    def context(self, history: Sequence[Utterance]) -> Context:
        exchanges: list[tuple[str, list[Utterance]]] = []
        for said in history[-3 * EXCHANGES :]:
            if said.role == "customer" or not exchanges:
                exchanges.append((said.text if said.role == "customer" else "", []))
            if said.role != "customer":
                exchanges[-1][1].append(said)
        context = Context()
        for text, replies in exchanges[-EXCHANGES:]:
            if not any(reply.kind == "chat" for reply in replies):
                context = self._after(context, text, " ".join(reply.text for reply in replies))
        return context

    def _after(self, context: Context, text: str, reply: str) -> Context:
        question = self.parse(text)
        said = self._written_out(re.sub(r"\]\([^)]*\)", " ", reply))
        readings = self.readings(question, context)
        reading = next((each for each in readings if set(said) & set(each.products)), next(iter(readings), None))
        request = reading.request if reading else None
        if reply.startswith((WHICH_ONE, NOT_FOUND)):
            return Context([], said, request, asked_which=True)
        chosen = self.subjects(reading)
        if reading and not (said or reading.is_sure or reading.mention) and reading.request.is_shopping:
            chosen = []  # After "do you sell ottomans?", "they" are the ottomans.
        if reading and (reading.request.degree or reading.request.is_limited) and said:
            chosen = said[:1] if reading.request.degree else said
        listed = said
        if reading and not reading.others and reading.request.says(cues.FITS):
            listed = [each for each in said if each not in chosen]
        shown = listed if len(listed) > 1 else context.shown if set(chosen or said) & set(context.shown) else listed
        focus = chosen or said
        # "Compare them" may follow two questions about one product each.
        if len(focus) == len(context.focus) == 1 and focus != context.focus and len(shown) < 2:
            shown = context.focus + focus
        kind = reading.mention if reading and reading.mention and reading.mention.is_kind else None
        return Context(focus, shown, request, reply.rstrip().endswith("?") and len(said) > 1, kind, reply)

    def subjects(self, reading: Reading | None) -> list[int]:
        """The products that a reading has settled on."""
        if reading is None or (reading.mention and reading.mention.strays):
            return []
        return [each[0] for each in (reading.products, *reading.others) if len(each) == 1]

    def readings(self, question: Question, context: Context) -> list[Reading]:
        """The likeliest first."""
        is_terse = context.asked_which or (len(question.tokens) <= 5 and question.about([]).says(cues.CARRYING_ON))
        plain, mentions = (
            question.about([]),
            [each for each in question.mentions if is_terse or self._counts(question, each)],
        )
        named = self._named(question, sorted(mentions, key=lambda each: -each.score), context) if mentions else None
        recalled = self._recall.reading(plain, context)
        if named and recalled:
            readings = self._weighed(question, named, recalled, context)
        else:
            readings = [named or recalled or Reading(plain, [], is_sure=False)]
        return [self._recall.carried_on(each, context) for each in readings]

    def _weighed(self, question: Question, named: Reading, recalled: Reading, context: Context) -> list[Reading]:
        """Orders the product that the words name, and the one that the conversation is about."""
        assert named.mention
        points_back = recalled.request.says(cues.PRONOUN, cues.ORDINAL)
        # "Is the winter one cheaper?" leaves out "than it".
        is_against = named.request.degree and named.request.says(r"^(and )?is the _( one)? \w+er( \?)?$")
        if (is_against or (points_back and self._is_pairing(named.request))) and not named.others:
            is_named_first = re.search(r"_.* (it|them|this|that|one)\b", named.request.text)
            first, second = (named, recalled) if is_named_first else (recalled, named)
            return [Reading(named.request, first.products, others=[second.products]), named]
        if named.request.degree and named.mention.is_kind and named.request.says("(cheaper|lighter|dearer|pricier) _"):
            return [replace(named, products=recalled.products)]  # Cheaper than the one in hand.
        if named.mention.is_specific and not self._is_option(named.mention, question, context.focus):
            return [named]
        # In "and the armchair, is that in stock?", "that" is the armchair.
        is_topic = named.request.says(r"the _ .*\b(it|that|they)") and not named.request.says(cues.FOR)
        if named.mention.is_kind and named.request.is_shopping and is_topic:
            return [named]
        if named.mention.is_kind and not points_back and not self._is_part(named):
            return [named, recalled]
        return [recalled, named]

    def _counts(self, question: Question, mention: Mention) -> bool:
        """One everyday word, such as the "long" of a long-sleeved top, is seldom meant as a name."""
        around = question.tokens[max(mention.start - 1, 0) : mention.stop + 1]
        if len(question.mentions) > 1 and re.fullmatch(
            "accessories|spares|parts", " ".join(question.words_of(mention))
        ):
            return False
        # In "does the denim top have long sleeves?", the sleeves are no other product.
        follows = any(question.tokens[each.stop : mention.start] in (["have"], ["got"]) for each in question.mentions)
        if follows and not mention.is_kind:
            return False
        if not mention.is_specific and cues.POLICY.search(" ".join(question.words_of(mention))):
            return False
        return mention.is_specific or mention.is_kind or around[-1] in ("one", "ones") or around[0] == "the"

    def _is_pairing(self, request: Request) -> bool:
        return request.says(cues.COMPARE, cues.FITS) or (bool(request.degree) and " than " in request.text)

    def _is_option(self, mention: Mention, question: Question, products: list[int]) -> bool:
        """Whether the words only choose a variant of those products, as in "and in navy blue?"."""
        own, said = self.index.places(products), question.words_of(mention)
        return bool(products) and all((self.index.having(OPTION, stem(word)) & own).any() for word in said)

    def _is_part(self, named: Reading) -> bool:
        """After talk of a bike, "the battery" is first of all the bike's."""
        return named.request.is_bare and " the _" in f" {named.request.text}" and bool(named.request.rest)

    def _named(self, question: Question, mentions: list[Mention], context: Context) -> Reading:
        first = mentions[0]
        if picked := self._among_shown(question, first, context):
            return Reading(question.about([first]), picked, replace(first, products=picked, is_specific=True))
        if first.strays and (meant := self._reconciled(question, mentions)):
            return Reading(question.about(mentions[:2]), [meant], replace(first, products=[meant], strays=[]))
        # A message may describe one product twice, as in "the necklace, the crane one".
        echoes = [
            each for each in mentions[1:] if (each.pool & first.pool).any() and not _are_paired(question, first, each)
        ]
        partners = [
            each
            for each in mentions[1:]
            if each not in echoes
            and not self._is_option(each, question, first.products)
            and (each.is_specific or _are_paired(question, first, each))
        ]
        if partners and any(each.strays for each in (first, *partners)):
            first = next(each for each in (first, *partners) if each.strays)
            partners = []
        elif partners:
            first, *partners = sorted([first, *partners], key=lambda each: each.start)
        products, used = first.products, [first, *partners]
        for echo in echoes:
            fewer = [each for each in products if each in self.index.products(echo.pool & first.pool, 500)]
            if fewer and (len(fewer) < len(products) or question.tokens[echo.stop : echo.stop + 1] == ["one"]):
                products = fewer
                used.append(echo)
        if len(products) > 1 and not partners:
            products = self._narrowed(question, first, context) or products
        is_sure = first.is_specific or len(products) < len(first.products)
        # In "the cream sofa or the yellow one", both are sofas.
        others = [
            (question.about([each]).says("_ ones?") and not each.is_specific and self._of_its_kind(each, products[0]))
            or each.products
            for each in partners
        ]
        return Reading(question.about(used), products, first, others, is_sure)

    def _of_its_kind(self, mention: Mention, product: int) -> list[int]:
        heads = [self.index.having(HEAD, term) for term in terms(self.index.names[product])]
        return self.index.products(mention.pool & np.logical_or.reduce(heads), 10)

    def _among_shown(self, question: Question, mention: Mention, context: Context) -> list[int]:
        """The one product of a list that the words pick out, as "the grey" does among sofas."""
        request = question.about([mention])
        is_reply = context.asked_which and request.is_bare and not request.rest
        if len(context.shown) < 2 or not (
            is_reply or (not mention.is_specific and not mention.is_kind and "the _" in request.text)
        ):
            return []
        fitting = self.index.places(context.shown)
        for word in question.words_of(mention):
            fitting &= self.index.strengths(word) >= STRONG
        found = self.index.products(fitting)
        return found if len(found) == 1 and not request.says(cues.PRONOUN) else []

    def _reconciled(self, question: Question, mentions: list[Mention]) -> int | None:
        """A wrong word in a name is forgiven when the customer goes on to give the word that was missing."""
        if len(mentions) < 2 or _are_paired(question, *mentions[:2]):
            return None
        first, second = ({stem(word) for word in question.words_of(each)} for each in mentions[:2])
        names = {product: set(terms(self.index.names[product])) for product in mentions[1].products}
        return next(
            (key for key, name in names.items() if name <= first | second and name - first and name - second), None
        )

    def _narrowed(self, question: Question, mention: Mention, context: Context) -> list[int]:
        """Among several, those that the conversation points to."""
        request = question.about([mention])
        if (
            (request.says(r"\b(an?|any|other|another) _") and not context.focus)
            or request.says(cues.SELLING)
            or request.is_limited
            or request.degree
        ):
            return []
        for recent in (context.focus, context.shown):
            if found := self.index.products(mention.pool & self.index.places(recent)):
                return found
        if len(context.focus) != 1:
            return []
        if request.says("_ ones?", cues.CARRYING_ON):
            return self._of_its_kind(mention, context.focus[0])
        name = terms(self.index.names[context.focus[0]])
        return [each for each in mention.products if set(name) <= set(terms(self.index.names[each]))]


def _are_paired(question: Question, one: Mention, other: Mention) -> bool:
    """Whether the message sets the two against each other, rather than describing one product twice."""
    left, right = sorted([one, other], key=lambda each: each.start)
    before, between = " ".join(question.tokens[: left.start]), " ".join(question.tokens[left.stop : right.start])
    if re.fullmatch("for( the| an?| my)?", between):
        return left.is_kind and right.is_specific
    if re.fullmatch("(with|to|on)( the| an?| my)?", between):
        return bool(re.search(r"\b(compare|use|put)\b", before))
    return right.start - left.stop <= 6 and bool(_PAIRING.search(between))
