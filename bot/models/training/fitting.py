"""The reader head's loss, training loop and validation."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import deepcopy
from statistics import fmean

import torch
from torch import Tensor
from torch.nn import functional

from bot.models.preparation.head import NEVER, ReaderHead
from bot.models.training.cases import Case
from bot.models.training.examples import UNKNOWN, Example
from bot.models.training.feature_store import FeatureStore
from bot.reader.decoding import allowed_spans, decode
from bot.reader.features import Windowing

BATCH = 16
# Where only the sentence is known, spans shrink to fragments unless they keep their shape from before this training.
DRIFT_COST = 0.3


def fit(
    head: ReaderHead, examples: Sequence[Example], store: FeatureStore, epochs: int, rate: float = 1e-3
) -> Iterator[float]:
    """Trains in place, yielding the mean loss after each epoch."""
    matrices = [weight for weight in head.parameters() if weight.dim() > 1]
    others = [weight for weight in head.parameters() if weight.dim() == 1]
    groups: list[dict[str, object]] = [{"params": matrices, "weight_decay": 0.1}, {"params": others}]
    optimizer = torch.optim.AdamW(groups, fused=True)
    steps = epochs * len(_batches(examples))
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, rate, steps, pct_start=0.08, anneal_strategy="linear", cycle_momentum=False
    )
    earlier = deepcopy(head).eval().requires_grad_(False)
    for _ in range(epochs):
        head.train()
        losses = []
        for batch in _batches(examples):
            inputs = store.batch([example.window for example in batch])
            spans, verdicts = head(*inputs)
            before = earlier(*inputs)[0] if any(example.is_loose for example in batch) else spans
            loss = torch.stack([_loss(*each) for each in zip(batch, spans, verdicts, before, strict=True)]).mean()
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


def _loss(example: Example, spans: Tensor, verdicts: Tensor, earlier_spans: Tensor) -> Tensor:
    tokens = len(example.window.offsets)
    forbidden = torch.from_numpy(~allowed_spans(tokens))
    spans, earlier_spans = (each[:tokens, :tokens].masked_fill(forbidden, NEVER) for each in (spans, earlier_spans))
    any_span = spans.logsumexp((0, 1))
    everything = torch.cat([any_span[None], verdicts]).logsumexp(0)
    if example.is_loose and example.spans:
        inside = torch.zeros(tokens, dtype=torch.bool)
        for first, last in example.spans:
            inside[first : last + 1] = True
        right, habit = (each[inside][:, inside].flatten() for each in (spans, earlier_spans))
        drift = functional.kl_div(right.log_softmax(0), habit.softmax(0), reduction="sum")
        known = torch.cat([any_span[None], verdicts[:UNKNOWN]]).logsumexp(0)
        return everything - known + any_span - right.logsumexp(0) + DRIFT_COST * drift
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
