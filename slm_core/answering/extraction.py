"""Mode A's answer: a date for "when", a sentence for yes or no, otherwise a few quoted words.

A small network gives each word of the best hits its chance of belonging to the answer, and the run
of words with the best expected overlap wins. benchmarks/fit_extractor.py fits its weights.
"""

import json
import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from slm_core.answering import when
from slm_core.answering.answer import Answer
from slm_core.answering.excerpts import passage_sentences
from slm_core.answering.features import Sentence, word_features
from slm_core.answering.runs import best_run
from slm_core.language.terms import fold
from slm_core.models.embedder import Encoder
from slm_core.records import Floats, Hit
from slm_core.settings import RELEVANT

WEIGHTS = Path(__file__).with_name("extractor.json")
_HITS_READ = 5
_SURE_ENOUGH = 0.65  # stricter than RELEVANT, because no LLM checks the answer

_ASKS_WHETHER = re.compile(r"\W*(?:am|is|are|was|were|do|does|did|has|have|would|will|should)\b")

Network = Mapping[str, Floats]


def extract(question: str, hits: Sequence[Hit], encoder: Encoder) -> Answer:
    if not (sentences := sentences_to_read(hits)) or hits[0].score < _SURE_ENOUGH:
        return Answer()
    chances = word_chances(word_features(question, sentences, encoder), _fitted())
    return choose(question, sentences, chances)


def sentences_to_read(hits: Sequence[Hit]) -> list[Sentence]:
    """Those of the best relevant hits. What is superseded is read only if it was ranked first."""
    return [
        sentence
        for rank, hit in enumerate(hits[:_HITS_READ])
        if hit.score >= RELEVANT
        for span in passage_sentences(hit)
        if (sentence := Sentence(hit, rank, span)).words and not (rank and sentence.is_superseded)
    ]


def word_chances(features: Floats, network: Network) -> Floats:
    hidden = np.maximum(features @ network["hidden"] + network["hidden_bias"], 0)
    return np.asarray(1 / (1 + np.exp(-(hidden @ network["output"] + network["output_bias"]))))


def choose(question: str, sentences: Sequence[Sentence], chances: Floats) -> Answer:
    """`chances` has a number for each word of each sentence."""
    plain = fold(question)
    per_sentence = np.split(chances, np.cumsum([len(one.words) for one in sentences])[:-1])
    if when.is_asked(question):
        return when.answer(question, sentences)
    runs = [best_run(*pair, question) for pair in zip(sentences, per_sentence, strict=True)]
    (_, span), best = max(zip(runs, sentences, strict=True), key=lambda pair: pair[0][0])
    if _ASKS_WHETHER.match(plain) and " or " not in plain:
        return Answer(best.text, (best.hit,))
    return Answer(best.text[slice(*span)], (best.hit,))


@cache
def _fitted() -> Network:
    return {name: np.array(values) for name, values in json.loads(WEIGHTS.read_bytes()).items()}
