"""The pretrained networks, each wrapped to give exactly what the server needs.

None takes an attention mask: the server never pads.
"""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel, AutoModelForSequenceClassification, T5ForConditionalGeneration

from bot.reader.features import LOG_RANGE, MIXED_LAYERS, STATE_LIMIT

# T5's ids for the first token of: yes, Yes, no, No, unanswerable, unknown.
VERDICT_TOKENS = [4273, 2163, 150, 465, 73, 7752]
PLAIN = {"attn_implementation": "eager", "dtype": torch.float32}


class Embedding(nn.Module):
    def __init__(self, checkpoint: Path) -> None:
        super().__init__()
        self.model = AutoModel.from_pretrained(checkpoint, **PLAIN)

    def forward(self, ids: Tensor) -> Tensor:
        return functional.normalize(self.model(input_ids=ids).last_hidden_state.mean(1), dim=-1)


class Reranking(nn.Module):
    def __init__(self, checkpoint: Path) -> None:
        super().__init__()
        self.model = AutoModelForSequenceClassification.from_pretrained(checkpoint, **PLAIN)

    def forward(self, ids: Tensor, segments: Tensor) -> Tensor:
        return self.model(input_ids=ids, token_type_ids=segments).logits[:, 0]


class ReaderEncoding(nn.Module):
    """The locked T5: its encoder, and one step of its decoder to see where it would begin to answer."""

    def __init__(self, checkpoint: Path) -> None:
        super().__init__()
        self.model = T5ForConditionalGeneration.from_pretrained(checkpoint, **PLAIN)

    def forward(self, ids: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Returns the fields of `Encoded`."""
        encoded = self.model.encoder(input_ids=ids, output_hidden_states=True)
        state, attention = self._first_step(torch.zeros_like(ids[:, :1]), encoded.last_hidden_state[0])
        first_word = self.model.lm_head(state).log_softmax(-1)[0, 0]
        pointers = torch.cat([attention.sqrt(), _unit_range(first_word[ids[0]])[:, None]], -1)
        verdicts = _unit_range(torch.cat([first_word[VERDICT_TOKENS], first_word.max()[None]]))
        summary = torch.cat([_standardised(state[0, 0]), verdicts])
        layers = [self._layer(encoded.hidden_states, number)[0] for number in MIXED_LAYERS]
        return torch.stack(layers, 1), pointers, summary

    def _first_step(self, start: Tensor, encoded: Tensor) -> tuple[Tensor, Tensor]:
        """The decoder's state at its start token, and every head's attention to each encoded token.

        With a single query it is cheaper to carry that into the encoder's space than to give each token a key and a
        value. The result is the library's own.
        """
        config, decoder = self.model.config, self.model.decoder
        own_part = torch.eye(config.num_heads).repeat_interleave(config.d_kv, 1)
        state, attentions = decoder.embed_tokens(start), []
        for own, cross, feed in (block.layer for block in decoder.block):
            state = state + own.SelfAttention.o(own.SelfAttention.v(own.layer_norm(state)))
            heads = cross.EncDecAttention
            queries = heads.q(cross.layer_norm(state)) * own_part
            attentions.append((queries @ heads.k.weight @ encoded.T).softmax(-1))
            state = state + heads.o((heads.v(attentions[-1] @ encoded) * own_part).sum(1, keepdim=True))
            state = feed(state)
        return decoder.final_layer_norm(state), torch.cat(attentions, 1)[0].T

    def _layer(self, states: tuple[Tensor, ...], number: int) -> Tensor:
        # T5's raw states have huge outliers, which the next block's own norm has learned to tame.
        blocks = self.model.encoder.block
        tamed = blocks[number].layer[0].layer_norm(states[number]) if number < len(blocks) else states[number]
        return _standardised(tamed)


def _standardised(states: Tensor) -> Tensor:
    return functional.layer_norm(states, states.shape[-1:]).clamp(-STATE_LIMIT, STATE_LIMIT)


def _unit_range(log_probability: Tensor) -> Tensor:
    return 1 + log_probability.clamp(min=-LOG_RANGE) / LOG_RANGE
