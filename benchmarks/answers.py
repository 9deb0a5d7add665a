"""Measures `ask` without an LLM, and how much evidence `context` keeps in a small budget.

python -m benchmarks.answers DATA
"""

import argparse
import re
import string
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean

from benchmarks import datasets, stores
from slm_core import RELEVANT, Hit, Memory
from slm_core.answering.context import select
from slm_core.answering.entries import entry
from slm_core.answering.tokens import most_tokens
from slm_core.language.entities import entities

BUDGETS = (500, 1000, 2000)
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)

Results = dict[str, list[float]]


def tokens(text: str) -> list[str]:
    """SQuAD's normalisation: no case, punctuation or articles, and no stemming."""
    return re.sub(r"\b(?:a|an|the)\b", " ", text.lower().translate(_NO_PUNCTUATION)).split()


def token_f1(answer: list[str], truth: list[str]) -> float:
    shared = sum((Counter(answer) & Counter(truth)).values())
    return 2 * shared / (len(answer) + len(truth)) if shared else 0.0


def measure_ask(memory: Memory, store: datasets.Store, results: Results) -> None:
    for question in store.questions:
        answer = memory.ask(question["question"], now=store.now(question))
        f1 = token_f1(tokens(answer.text), tokens(str(question["answer"]))) if answer.known else 0
        results["token F1"].append(f1)
        results[f"token F1, {question['kind']}"].append(f1)
        results["declined, answerable"].append(not answer.known)


def measure_declining(
    memory: Memory, store: datasets.Store, others: list[datasets.Store], results: Results
) -> None:
    """Unrelated questions are those of other chats that name no speaker of this one."""
    speakers = {name for item in store.memories for name in entities(item["speaker"] or "")}
    for question in (question for other in others for question in other.questions[::4]):
        if speakers.isdisjoint(entities(question["question"])):
            answer = memory.ask(question["question"], now=store.now({}))
            results["declined, unrelated"].append(not answer.known)


def measure_context(memory: Memory, store: datasets.Store, results: Results) -> None:
    for question in store.questions:
        text, evidence = question["question"], set(question["evidence"])
        truth = set(tokens(str(question["answer"])))
        hits = memory.recall(text, k=80, now=store.now(question), min_score=RELEVANT)
        for budget in BUDGETS:
            ways = {"context": select(text, hits, budget), "verbatim only": verbatim(hits, budget)}
            for way, lines in ways.items():
                kept = [(hit, line) for hit, line in lines if hit.id in evidence]
                whole = [hit for hit, line in kept if line == entry(hit, [hit.span])]
                quoted = {token for _, line in kept for token in tokens(line)}
                label = f"{budget:>4} tokens, {way}"
                results[f"{label}: evidence quoted"].append(len(kept) / len(evidence))
                results[f"{label}: evidence whole"].append(len(whole) / len(evidence))
                results[f"{label}: answer words"].append(len(truth & quoted) / max(len(truth), 1))


def verbatim(hits: list[Hit], budget: int) -> list[tuple[Hit, str]]:
    """The baseline: whole passages in rank order, skipping those that do not fit."""
    lines, left = [], budget + 1
    for hit in hits:
        line = entry(hit, [hit.span])
        if (cost := most_tokens(line) + 1) <= left:
            lines.append((hit, line))
            left -= cost
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of sets, or locomo10.json")
    parser.add_argument("--set", default="locomo", choices=datasets.SETS)
    arguments = parser.parse_args()
    chats = datasets.load(arguments.data, arguments.set)
    results: Results = defaultdict(list)
    for store in chats:
        with stores.filled(store) as memory:
            measure_ask(memory, store, results)
            measure_declining(memory, store, [one for one in chats if one is not store], results)
            measure_context(memory, store, results)
    for name, values in sorted(results.items()):
        print(f"{name:<48} {fmean(values):.3f}  n={len(values)}")


if __name__ == "__main__":
    main()
