"""The reader's trained part, after SDNet: layer mix, attention, and bilinear scores for one softmax."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from bot.reader.features import FLAGS, MIXED_LAYERS, PASSAGE, QUESTION

STATE_SIZE, POINTER_SIZE, VERDICT_SIZE = 768, 145, 7
WIDTH, HEADS, DEPTH, PAIR_RANK = 192, 4, 3, 32
NEVER = -1e4


class Layer(nn.Module):
    """A convolution for word order (SDNet has an LSTM), then attention to the question and the passage."""

    def __init__(self, attention: bool) -> None:
        super().__init__()
        self.norms = nn.ModuleList(nn.LayerNorm(WIDTH) for _ in range(3))
        self.neighbours = nn.Conv1d(WIDTH, WIDTH, 9, padding=4, groups=WIDTH)
        self.attention = nn.Linear(WIDTH, 3 * WIDTH) if attention else None
        self.attended = nn.Linear(WIDTH, WIDTH) if attention else nn.Identity()
        self.feed = nn.Sequential(nn.Linear(WIDTH, 2 * WIDTH), nn.GELU(), nn.Linear(2 * WIDTH, WIDTH))

    def forward(self, tokens: Tensor, present: Tensor) -> Tensor:
        tokens = tokens + self.neighbours((self.norms[0](tokens) * present[..., None]).mT).mT
        if self.attention is not None:
            parts = self.attention(self.norms[1](tokens)).unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
            padding = (1 - present[:, None, None]) * NEVER
            attended = functional.scaled_dot_product_attention(parts[0], parts[1], parts[2], padding)
            tokens = tokens + self.attended(attended.transpose(1, 2).flatten(2))
        return tokens + self.feed(self.norms[2](tokens))


class ReaderHead(nn.Module):
    def __init__(self, layer_mix: bool = True, attention: bool = True, decoder: bool = True) -> None:
        super().__init__()
        self.mix = nn.Parameter(torch.zeros(len(MIXED_LAYERS))) if layer_mix else None
        self.decoder = float(decoder)
        self.from_states = nn.Linear(STATE_SIZE, WIDTH)
        self.from_pointers = nn.Linear(POINTER_SIZE + FLAGS, WIDTH)
        self.from_summary = nn.Linear(STATE_SIZE + VERDICT_SIZE, WIDTH)
        self.layers = nn.ModuleList(Layer(attention) for _ in range(DEPTH))
        self.norm = nn.LayerNorm(WIDTH)
        self.question_weight = nn.Linear(WIDTH, 1)
        self.bilinear = nn.Linear(WIDTH, 2 * WIDTH)
        self.pair = nn.Linear(WIDTH, 2 * PAIR_RANK)
        self.verdict = nn.Sequential(nn.Linear(3 * WIDTH + VERDICT_SIZE, WIDTH), nn.GELU(), nn.Linear(WIDTH, 3))

    def forward(self, states: Tensor, pointers: Tensor, summary: Tensor, flags: Tensor) -> tuple[Tensor, Tensor]:
        """Scores for every (first token, last token) and for yes, no and unknown, on one scale."""
        present = flags[..., PASSAGE : QUESTION + 1].sum(-1)
        pointers, summary = pointers * self.decoder, summary * self.decoder
        mixed = states[:, :, -1] if self.mix is None else (states * self.mix.softmax(0)[:, None]).sum(2)
        overall = self.from_summary(self._thinned(summary))
        # Pointers and flags are few and small beside the states; the factor evens out their pull.
        marks = self.from_pointers(4 * torch.cat([pointers, flags], -1))
        tokens = self.from_states(self._thinned(mixed)) + marks + overall[:, None] / 4
        for layer in self.layers:
            tokens = layer(tokens, present)
        tokens = self.norm(tokens)

        question = _pooled(tokens, self.question_weight(tokens)[..., 0], flags[..., QUESTION])
        edges = tokens @ self.bilinear(question).unflatten(-1, (WIDTH, 2)) / WIDTH**0.5
        starts, ends = edges[..., 0], edges[..., 1]
        opening, closing = self.pair(tokens).chunk(2, -1)
        spans = starts[:, :, None] + ends[:, None, :] + opening @ closing.mT / PAIR_RANK**0.5
        evidence = _pooled(tokens, starts, flags[..., PASSAGE])
        # A few verdicts compete with thousands of spans, so their scores need a wider range.
        verdicts = 4 * self.verdict(torch.cat([question, evidence, overall, 4 * summary[:, STATE_SIZE:]], -1))
        return spans, verdicts

    def _thinned(self, features: Tensor) -> Tensor:
        """Dropout of whole features, the same for every token, as in SDNet."""
        if not self.training:
            return features
        shape = (len(features), *[1] * (features.dim() - 2), features.shape[-1])
        return features * functional.dropout(features.new_ones(shape), 0.25)


class Committee(nn.Module):
    """The mean of several heads' scores. They share the encoder's pass, so a second head costs little."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.members = nn.ModuleList(ReaderHead() for _ in range(size))

    def forward(self, states: Tensor, pointers: Tensor, summary: Tensor, flags: Tensor) -> tuple[Tensor, Tensor]:
        spans, verdicts = zip(*(member(states, pointers, summary, flags) for member in self.members), strict=True)
        return torch.stack(spans).mean(0), torch.stack(verdicts).mean(0)


def _pooled(tokens: Tensor, scores: Tensor, among: Tensor) -> Tensor:
    return ((scores + (1 - among) * NEVER).softmax(-1)[:, None] @ tokens)[:, 0]
