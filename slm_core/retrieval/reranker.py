"""Two small models over the signals: one orders candidates, one says if any is relevant at all.

`python -m benchmarks.fit_reranker` fits both and writes weights.json.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from slm_core.records import Floats

Layers: TypeAlias = dict[str, Floats]

WEIGHTS = Path(__file__).with_name("weights.json")

RELATIVE = frozenset(
    {
        *("keywords", "keywords within two turns", "keywords in session", "bm25"),
        *("tokens", "tokens within two turns", "tokens in session", "tokens in one passage"),
        *("tokens unweighted", "tokens that few match", "share of token matches"),
        *("weakest key token", "strongest token", "fisher", "cosine", "fisher in session"),
    }
)
"""Signals that order candidates by their distance from the best, whatever the query's level."""


def ranking_inputs(signals: dict[str, Floats]) -> Floats:
    """Candidates × signals."""
    matrix = np.array(list(signals.values()), np.float32)
    relative = [name in RELATIVE for name in signals]
    matrix[relative] -= matrix[relative].max(axis=1, keepdims=True)
    return matrix.T


def logits(signals: dict[str, Floats], layers: Layers | None = None) -> Floats:
    """A linear model plus one hidden layer, fitted so that a softmax points at the evidence."""
    inputs, model = ranking_inputs(signals), layers or _weights()["ranking"]
    hidden = np.maximum(inputs @ model["hidden"] + model["bias"], 0)
    scores: Floats = (inputs @ model["linear"] + hidden @ model["output"]).astype(float)
    return scores


def relevance(signals: dict[str, Floats], slopes: dict[str, float] | None = None) -> Floats:
    """From 0 to 1, by logistic regression on raw signals, so it means the same for any query."""
    model = dict(slopes or _weights()["relevance"])
    evidence = model.pop("bias") + sum(weight * signals[name] for name, weight in model.items())
    scores: Floats = 1 / (1 + np.exp(-evidence))
    return scores


@cache
def _weights() -> dict[str, Any]:
    weights: dict[str, Any] = json.loads(WEIGHTS.read_text(encoding="utf-8"))
    layers = weights["ranking"].items()
    return weights | {"ranking": {name: np.array(layer, np.float32) for name, layer in layers}}
