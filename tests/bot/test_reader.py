import json

import pytest
import torch
from transformers import T5Config, T5ForConditionalGeneration

from bot.models.preparation.networks import ReaderEncoding
from bot.models.training.cases import load_cases
from bot.reader.scoring import exact_match, rouge_l, word_f1
from dialogues.utterance import Utterance

STORY = "Mara sold her red bicycle to Tom in June. Tom paid 90 pounds for it. Later, Ines bought a tent for 40 pounds."


def span(models, passage, question, *earlier):
    history = [Utterance("bot" if at % 2 else "customer", text) for at, text in enumerate(earlier)]
    reading = models.reader.read(passage, question, history)
    return passage[reading.start : reading.end] if reading.kind == "span" else reading.kind


def test_history_decides_what_a_follow_up_means(models):
    moves = "Mara moved to Leeds in 2004, where she worked as a nurse. "
    moves += "Her brother Tom moved to Cork in 2011 and became a baker."
    assert "2004" in span(models, moves, "When?", "Where did Mara move?", "Leeds")
    assert "2011" in span(models, moves, "When?", "Where did Tom move?", "Cork")


def test_yes_no_and_unknown(models):
    earlier = "Who sold something?", "Mara"
    assert span(models, STORY, "Was the bicycle red?", *earlier) == "yes"
    assert span(models, STORY, "Was the bicycle blue?", *earlier) == "no"
    assert span(models, STORY, "What is the capital of Peru?") == "unknown"


def test_offsets_are_exact_far_into_a_long_passage(models):
    filler = "The café’s  walls 🌿 were painted again that spring, and nobody minded.\n" * 70
    assert "7741" in span(models, f"{filler}The door code is 7741. {filler}", "What is the door code?")


def test_the_api_reads_an_empty_passage_as_unknown(shop):
    found = shop.admin.post("/read", json={"passage": " ", "question": "Who?", "history": []}).json()
    assert found == {"kind": "unknown", "start": 0, "end": 0, "confidence": 1}


def test_metrics():
    assert exact_match("The red bike.", "red bike") == 1
    assert word_f1("bike red", "red bike") == 1
    assert rouge_l("bike red", "red bike") == 0.5
    assert rouge_l("one two three", "one three") == pytest.approx(0.8)


def test_squad_and_coqa_files_load(tmp_path):
    squad = {"paragraphs": [{"context": STORY, "qas": [{"question": "Who paid?", "answers": [{"text": "Tom"}]}]}]}
    coqa = {
        "story": STORY,
        "questions": [{"input_text": "Who sold it?"}, {"input_text": "Why?"}],
        "answers": [{"input_text": "Mara", "span_text": "Mara sold"}, {"input_text": "unknown", "span_text": ""}],
    }
    (path := tmp_path / "cases.json").write_text(json.dumps({"data": [squad, coqa]}))
    assert [(case.question, case.answers, len(case.history)) for case in load_cases(path)] == [
        ("Who paid?", ("Tom",), 0),
        ("Who sold it?", ("Mara",), 0),
        ("Why?", (), 2),
    ]


@pytest.mark.parametrize(
    ("question", "is_answered"),
    [("when will it get here", True), ("can you leave it with a neighbour", False), ("do you ship to Norway", False)],
)
def test_a_shortlist_on_the_subject_need_not_answer(models, question, is_answered):
    shortlist = "Delivery:\nDelivery costs 4 pounds.\nParcels arrive within three days.\nReturns:\nReturns are free.\n"
    reading = models.reader.read_shortlist(shortlist, question, [])
    assert (reading.kind != "unknown") == is_answered
    assert not is_answered or "three days" in shortlist[reading.start : reading.end]


def test_the_short_cut_through_the_decoder_gives_the_librarys_result(tmp_path):
    torch.manual_seed(0)
    config = T5Config(vocab_size=50, d_model=24, d_kv=4, d_ff=16, num_layers=2, num_heads=3)
    T5ForConditionalGeneration(config).save_pretrained(tmp_path)
    network, start, encoded = ReaderEncoding(tmp_path).eval(), torch.zeros(1, 1, dtype=torch.long), torch.randn(7, 24)
    state, attention = network._first_step(start, encoded)
    usual = network.model.decoder(start, encoder_hidden_states=encoded[None], output_attentions=True, use_cache=False)
    assert torch.allclose(state, usual.last_hidden_state, atol=1e-5)
    assert torch.allclose(attention, torch.cat(usual.cross_attentions, 1)[0, :, 0].T, atol=1e-5)
