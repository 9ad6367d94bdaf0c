"""BM25 over passages, in memory."""

import math
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import tantivy
from tantivy import Filter, Occur, Query, TextAnalyzerBuilder, Tokenizer

# Tantivy's own list keeps the words that questions are made of, which are rare in manuals and so score high.
FILLER = """a about am an and any are as at be been but by can could d did do does for from get got had has have
he hello hey hi how i if im in into is it its ive just know like ll m me much my need of ok okay on or our please re s
she should so some t tell than thank thanks that the their them then there these they this those to us ve want was
we were what whats when where which who why will with would you your"""
WORDS = TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.remove_long(60)).filter(Filter.lowercase())
ANALYZER = (
    WORDS.filter(Filter.ascii_fold())
    .filter(Filter.custom_stopword(FILLER.split()))
    .filter(Filter.stemmer("english"))
    .build()
)
WRITER_MEMORY = 30_000_000


def terms(text: str) -> list[str]:
    return list(dict.fromkeys(ANALYZER.analyze(text)))


class KeywordIndex:
    def __init__(self) -> None:
        builder = tantivy.SchemaBuilder()
        builder.add_integer_field("passage", fast=True)
        builder.add_integer_field("version", indexed=True)
        builder.add_text_field("text", tokenizer_name="english", index_option="freq")
        builder.add_text_field("spelling", index_option="basic")
        self._schema = builder.build()
        self._index = tantivy.Index(self._schema)
        self._index.register_tokenizer("english", ANALYZER)
        self._index.config_reader("manual")

    def change(self, removed_versions: Collection[int], added: Iterable[Sequence[Any]]) -> None:
        """Each addition is (passage id, version id, text)."""
        with self._index.writer(WRITER_MEMORY, 1) as writer:
            for version in removed_versions:
                writer.delete_documents_by_query(Query.term_query(self._schema, "version", version))
            for passage, version, text in added:
                fields = {"passage": passage, "version": version, "text": text, "spelling": text}
                writer.add_document(tantivy.Document.from_dict(fields, self._schema))
        self._index.reload()

    def shares(self, text: str, limit: int, hidden_versions: Collection[int]) -> dict[int, float]:
        """By passage id, best first, its score as a share of the best."""
        clauses = [(Occur.Should, Query.term_query(self._schema, "text", term, "freq")) for term in terms(text)]
        if hidden_versions:
            clauses.append((Occur.MustNot, Query.term_set_query(self._schema, "version", list(hidden_versions))))
        searcher = self._index.searcher()
        hits = searcher.search(Query.boolean_query(clauses), limit, count=False).hits
        ids = searcher.fast_field_values("passage", [address for _, address in hits])
        return {int(passage or 0): score / hits[0][0] for passage, (score, _) in zip(ids, hits, strict=True)}

    def passages_with(self, word: str) -> int:
        """How many passages have exactly that lower-case word."""
        return self._index.searcher().doc_freq("spelling", word)

    def rarity(self, term: str) -> float:
        """From near 0 for a term in every passage to 1 for a term in none, whatever the index's size."""
        searcher = self._index.searcher()
        total = searcher.num_docs + 2
        return max(0.0, math.log(total / (searcher.doc_freq("text", term) + 1)) / math.log(total))
