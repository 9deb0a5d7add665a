"""Fits the network that picks `ask`'s words, and reports its F1 on chats left out of the fit.

python -m benchmarks.fit_extractor DATA
"""

import argparse
import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from sklearn.neural_network import MLPClassifier

from benchmarks import datasets, stores
from benchmarks.answers import token_f1, tokens
from slm_core import Hit, default_encoder
from slm_core.answering import extraction, when
from slm_core.answering.features import Sentence, word_features
from slm_core.language.terms import terms

SETS = ("locomo", "realtalk", "longmemeval")
FOLDS = 5


@dataclass
class Example:
    set_name: str
    fold: int
    question: str
    truth: list[str]
    sentences: list[Sentence]
    features: np.ndarray
    labels: np.ndarray


def example(set_name: str, fold: int, asked: dict[str, Any], hits: list[Hit]) -> Example:
    question, truth = asked["question"], str(asked["answer"])
    sentences = extraction.sentences_to_read(hits)
    labels = np.concatenate([answer_words(one, question, truth) for one in sentences])
    features = word_features(question, sentences, default_encoder())
    return Example(set_name, fold, question, tokens(truth), sentences, features, labels)


def answer_words(sentence: Sentence, question: str, truth: str) -> np.ndarray:
    """Marks the run of words most like the answer, if it adds something to the question."""
    found, wanted = [word[0] for word in sentence.words], tokens(truth)
    labels = np.zeros(len(found), bool)
    edges = [at for at, word in enumerate(found) if set(tokens(word)) & set(wanted)]
    runs = [(first, last + 1) for first in edges for last in edges if first <= last]
    scored = [(token_f1(tokens(" ".join(found[slice(*run)])), wanted), run) for run in runs]
    f1, run = max(scored, default=(0, (0, 0)))
    news = set(terms(truth)) - set(terms(question))
    if f1 >= 0.3 and news.intersection(terms(" ".join(found[slice(*run)]))):
        labels[slice(*run)] = True
    return labels


def fit(examples: list[Example]) -> extraction.Network:
    usable = [one for one in examples if one.labels.any() and not when.is_asked(one.question)]
    features = np.vstack([one.features for one in usable])
    mean, scale = features.mean(axis=0), features.std(axis=0) + 1e-6
    model = MLPClassifier((16,), alpha=1.0, batch_size=512, learning_rate_init=3e-3, random_state=0)
    labels = np.concatenate([one.labels for one in usable])
    standardised = (features - mean) / scale
    for _ in range(15):
        model.partial_fit(standardised, labels, classes=[False, True])
    hidden = model.coefs_[0] / scale[:, None]
    return {
        "hidden": hidden,
        "hidden_bias": model.intercepts_[0] - mean @ hidden,
        "output": model.coefs_[1][:, 0],
        "output_bias": model.intercepts_[1],
    }


def cross_validate(examples: list[Example]) -> dict[str, float]:
    scores = defaultdict(list)
    for held_out in range(FOLDS):
        network = fit([one for one in examples if one.fold != held_out])
        for one in (one for one in examples if one.fold == held_out):
            chances = extraction.word_chances(one.features, network)
            answer = extraction.choose(one.question, one.sentences, chances)
            scores[one.set_name].append(token_f1(tokens(answer.text), one.truth))
    return {name: round(fmean(values), 3) for name, values in scores.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of sets")
    data, examples = parser.parse_args().data, []
    for name in SETS:
        chats = datasets.load(data, name)
        for number, store in enumerate(chats):
            with stores.filled(store) as memory:
                for index, asked in enumerate(store.questions):
                    hits = memory.recall(asked["question"], now=store.now(asked))
                    group = number if len(chats) > 1 else index  # a pooled set is one store
                    if extraction.sentences_to_read(hits):
                        examples.append(example(name, group % FOLDS, asked, hits))
    print("Token F1 on held-out chats, of the questions it answers:", cross_validate(examples))
    weights = {
        name: values.astype(float).round(4).tolist() for name, values in fit(examples).items()
    }
    extraction.WEIGHTS.write_text(json.dumps(weights) + "\n")


if __name__ == "__main__":
    main()
