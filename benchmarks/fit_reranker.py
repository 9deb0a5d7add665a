"""Fits the reranker and the score's calibration, and writes slm_core/retrieval/weights.json.

python -m benchmarks.fit_reranker DATA [--held-out]

With --held-out it writes nothing, and reports on conversations and sets left out of the fit.
"""

import argparse
import json
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import softplus

from benchmarks.datasets import SETS
from benchmarks.examples import FOLDS, Example, collect
from benchmarks.metrics import print_table
from slm_core import RELEVANT
from slm_core.retrieval import reranker

NETWORKS, HIDDEN, EPOCHS, BATCH = 4, 16, 20, 64
DECAY = 1.5e-3
LENIENCY = 1.5  # in logits: evidence need only be near the top, as it does for R@10
MATCHING = {
    *("keywords", "bm25", "graph", "fisher", "cosine", "said then", "speaks of then"),
    *("tokens", "tokens in one passage", "tokens unweighted", "tokens that few match"),
    *("share of token matches", "strongest token", "weakest key token"),
}
RELEVANCE_SIGNALS = ("tokens", "cosine", "length", "query length", "scope size")


def fit_ranking(examples: Sequence[Example]) -> reranker.Layers:
    """The mean of a few networks, as one, with the standardising of inputs folded in."""
    examples = [one for one in examples if one.set in SETS and one.gains.any()]
    inputs, present = _stacked([reranker.ranking_inputs(one.signals) for one in examples])
    gains, _ = _stacked([one.gains for one in examples])
    mean, deviation = inputs[present].mean(0), inputs[present].std(0) + 1e-3
    inputs = (inputs - mean) / deviation
    weights = _balancing([(one.set, one.variant) for one in examples], power=0.5)
    weights *= torch.tensor([1.0 if one.variant in ("whole", "notes") else 0.3 for one in examples])

    # Matching more of the query must never lower a candidate, however the data happen to lean.
    matching = torch.tensor([name in MATCHING for name in examples[0].signals])
    torch.manual_seed(0)
    signals = inputs.shape[-1]
    linear = torch.zeros(signals, NETWORKS)
    hidden = torch.randn(signals, NETWORKS * HIDDEN) / (2 * signals**0.5)
    bias, output = torch.zeros(NETWORKS * HIDDEN), torch.randn(NETWORKS * HIDDEN) / 20
    optimiser = torch.optim.Adam(
        [part.requires_grad_() for part in (linear, hidden, bias, output)], 1e-2
    )
    schedule = torch.optim.lr_scheduler.LinearLR(
        optimiser, 1, 0.02, EPOCHS * len(examples) // BATCH
    )
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(examples)).split(BATCH):
            units = torch.relu(inputs[batch] @ hidden + bias) * output
            logits = inputs[batch] @ linear + units.unflatten(-1, (NETWORKS, HIDDEN)).sum(-1)
            wrong = (present[batch] & (gains[batch] == 0))[..., None]
            rivals = logits.masked_fill(~wrong, -1e4).logsumexp(1, keepdim=True)
            losses = (softplus(rivals - logits - LENIENCY).sum(-1) * gains[batch]).sum(1)
            size = sum((part**2).sum() for part in (linear, hidden, output))
            optimiser.zero_grad()
            (losses @ weights[batch] / weights[batch].sum() + DECAY * size).backward()
            optimiser.step()
            schedule.step()
            with torch.no_grad():
                linear[matching] = linear[matching].clamp(min=0)
                hidden[matching] *= hidden[matching] * output > 0

    layers = {
        "linear": linear.mean(1) / deviation,
        "hidden": hidden / deviation[:, None],
        "bias": bias - (mean / deviation) @ hidden,
        "output": output / NETWORKS,
    }
    return {name: layer.detach().numpy() for name, layer in layers.items()}


def fit_relevance(examples: Sequence[Example]) -> dict[str, float]:
    """Logistic regression on whether the best-looking candidate's query is answerable."""
    examples = [
        one
        for one in examples
        if one.set in SETS and one.variant != "stripped" and one.kind != "another chat"
    ]
    inputs, present = _stacked(
        [np.array([one.signals[name] for name in RELEVANCE_SIGNALS]).T for one in examples]
    )
    signs = torch.tensor([-1.0 if one.kind == "unrelated" else 1.0 for one in examples])
    groups = [(one.set, one.variant, one.kind == "unrelated") for one in examples]
    weights = _balancing(groups, power=1)
    slopes, bias = torch.ones(len(RELEVANCE_SIGNALS)), torch.tensor(-3.0)
    optimiser = torch.optim.LBFGS(
        [slopes.requires_grad_(), bias.requires_grad_()],
        max_iter=200,
        line_search_fn="strong_wolfe",
    )

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        best = (inputs @ slopes + bias).masked_fill(~present, -1e4).amax(1)
        total = softplus(-signs * best) @ weights / weights.sum() + 2e-4 * (slopes**2).sum()
        total.backward()
        return total

    optimiser.step(loss)
    return dict(zip(RELEVANCE_SIGNALS, slopes.tolist(), strict=True)) | {"bias": bias.item()}


def held_out(
    examples: Sequence[Example], parts: Sequence[object], part_of: Callable[[Example], object]
) -> list[tuple[Example, float, bool]]:
    """Each example's R@10, and whether anything scores as relevant, fitted without its part."""
    results = []
    for part in parts:
        others = [one for one in examples if part_of(one) != part]
        layers, slopes = fit_ranking(others), fit_relevance(others)
        for one in examples:
            if part_of(one) == part:
                top = np.argsort(-reranker.logits(one.signals, layers))[:10]
                found = reranker.relevance(one.signals, slopes).max() >= RELEVANT
                results.append((one, float(one.gains[top].sum()), bool(found)))
    return results


def report(examples: Sequence[Example]) -> None:
    def recall(results: list, name: str, variant: str = "whole", kind: str = "") -> float | str:
        values = [
            value
            for one, value, _ in results
            if (one.set, one.variant) == (name, variant)
            and one.kind not in ("unrelated", "another chat")
            and kind in ("", one.kind)
        ]
        return float(np.mean(values)) if values else "–"

    by_fold = held_out(examples, range(FOLDS), lambda one: one.fold)
    by_set = held_out(examples, SETS, lambda one: one.set)
    print_table(
        ["R@10, leaving out", *SETS, "locomo multi-hop"],
        [
            [
                label,
                *(recall(results, name) for name in SETS),
                recall(results, "locomo", kind="multi-hop"),
            ]
            for label, results in (("the conversation", by_fold), ("the whole set", by_set))
        ],
    )

    shares: dict[tuple[str, str], dict[str, list[bool]]] = {}
    kinds = ("answerable", "unrelated", "another chat")
    for one, _, found in by_fold:
        kind = one.kind if one.kind in kinds else "answerable"
        shares.setdefault((one.set, one.variant), {}).setdefault(kind, []).append(found)
    print_table(
        ["share that gets a relevant hit", "store", *kinds],
        [
            [*where, *(float(np.mean(found[kind])) if kind in found else "–" for kind in kinds)]
            for where, found in sorted(shares.items())
        ],
    )


def write(examples: Sequence[Example]) -> None:
    layers = fit_ranking(examples)
    weights = {
        "signals": list(examples[0].signals),
        "relevance": {name: round(slope, 3) for name, slope in fit_relevance(examples).items()},
        "ranking": {name: layer.astype(float).round(3).tolist() for name, layer in layers.items()},
    }
    lines = (f"{json.dumps(name)}: {json.dumps(part)}" for name, part in weights.items())
    reranker.WEIGHTS.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def _stacked(arrays: Sequence[np.ndarray]) -> tuple[torch.Tensor, torch.Tensor]:
    """The arrays padded to one length, and where they are not padding."""
    tensors = [torch.tensor(array, dtype=torch.float32) for array in arrays]
    padded = torch.nn.utils.rnn.pad_sequence(tensors, batch_first=True)
    lengths = torch.tensor([len(array) for array in arrays])
    return padded, torch.arange(padded.shape[1]) < lengths[:, None]


def _balancing(groups: Sequence[object], power: float) -> torch.Tensor:
    """Weights that keep large groups from drowning small ones."""
    sizes = Counter(groups)
    return torch.tensor([sizes[group] ** -power for group in groups])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--held-out", action="store_true")
    options = parser.parse_args()
    (report if options.held_out else write)(collect(options.data))


if __name__ == "__main__":
    main()
