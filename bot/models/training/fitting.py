"""The reader head's loss, training loop and validation."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

import torch
from torch import Tensor

from bot.models.preparation.head import NEVER, ReaderHead
from bot.models.training.cases import Case
from bot.models.training.examples import Example
from bot.models.training.feature_store import FeatureStore
from bot.reader.decoding import allowed_spans, decode
from bot.reader.features import Windowing

BATCH, LEARNING_RATE = 16, 1e-3


def fit(head: ReaderHead, examples: Sequence[Example], store: FeatureStore, epochs: int) -> Iterator[float]:
    """Trains in place, yielding the mean loss after each epoch."""
    matrices = [weight for weight in head.parameters() if weight.dim() > 1]
    others = [weight for weight in head.parameters() if weight.dim() == 1]
    groups: list[dict[str, object]] = [{"params": matrices, "weight_decay": 0.1}, {"params": others}]
    optimizer = torch.optim.AdamW(groups, fused=True)
    steps = epochs * len(_batches(examples))
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, LEARNING_RATE, steps, pct_start=0.08, anneal_strategy="linear", cycle_momentum=False
    )
    for _ in range(epochs):
        head.train()
        losses = []
        for batch in _batches(examples):
            spans, verdicts = head(*store.batch([example.window for example in batch]))
            loss = torch.stack([_loss(*each) for each in zip(batch, spans, verdicts, strict=True)]).mean()
            optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(head.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            losses.append(loss.item())
        yield fmean(losses)


@torch.no_grad()
def validate(head: ReaderHead, cases: Sequence[Case], windowing: Windowing, store: FeatureStore) -> dict[str, float]:
    """F1 for each source."""
    head.eval()
    windows = [windowing.windows(case.passage, case.question, case.history) for case in cases]
    store.fill([window for each in windows for window in each])
    scores = defaultdict(list)
    for case, each in zip(cases, windows, strict=True):
        outputs = zip(each, *head(*store.batch(each)), strict=True)
        readings = [
            decode(case.passage, window, spans.numpy(), verdicts.numpy()) for window, spans, verdicts in outputs
        ]
        scores[case.source].append(case.score(min(readings, key=lambda reading: reading.chances["unknown"])))
    return {source: round(100 * fmean(values), 1) for source, values in scores.items()}


def _loss(example: Example, spans: Tensor, verdicts: Tensor) -> Tensor:
    tokens = len(example.window.offsets)
    any_span = spans[:tokens, :tokens].masked_fill(torch.from_numpy(~allowed_spans(tokens)), NEVER).logsumexp((0, 1))
    everything = torch.cat([any_span[None], verdicts]).logsumexp(0)
    loss = everything - (any_span if example.verdict is None else verdicts[example.verdict])
    if example.spans:  # For a yes or no, this is its evidence.
        firsts, lasts = zip(*sorted(set(example.spans)), strict=True)
        loss = loss + any_span - spans[list(firsts), list(lasts)].logsumexp(0)
    return loss


def _batches(examples: Sequence[Example]) -> list[list[Example]]:
    """Shuffled, with examples of about one length together."""
    ordered = sorted(examples, key=lambda example: len(example.window.ids) * random.uniform(0.9, 1.1))
    batches = [ordered[at : at + BATCH] for at in range(0, len(ordered), BATCH)]
    random.shuffle(batches)
    return batches
