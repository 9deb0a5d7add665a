"""The paper's end-to-end protocol: a judge scores each answer from 1 to 5, and 4 or more is right.

python -m benchmarks.judged DATA --model gpt-4.1-mini --judge gpt-4.1-mini

Models are reached at OPENAI_BASE_URL with OPENAI_API_KEY, or at --base-url without a key. Without
--model, mode A answers. A run sends the set's text to that endpoint, and may cost money.
"""

import argparse
import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks import datasets, stores
from slm_core import LLM, OllamaLLM, OpenAIEmbedder, OpenAILLM, SLMError
from slm_core.models.llm import reply_text

RIGHT_FROM = 4
_INSTRUCTIONS = """\
You are given a question, its true answer and a candidate answer, as JSON. Score the candidate:
5 if it says the same as the true answer, in any words or date format;
4 if it is right, but misses or adds a small detail;
3 if it is partly right; 2 if it is mostly wrong; 1 if it is wrong or does not answer.
Reply with the digit alone."""
_SCORE = re.compile(r"\W*(?:score\W*)?([1-5])(?!\.?\d)", re.IGNORECASE)


def score(judge: LLM, question: dict[str, Any], answer: str) -> int | None:
    """None if the judge's reply is no score."""
    case = {"question": question["question"], "true": question["answer"], "candidate": answer}
    found = _SCORE.match(reply_text(judge, _INSTRUCTIONS, json.dumps(case, ensure_ascii=False)))
    return int(found[1]) if found else None


def verdicts(
    store: datasets.Store, judge: LLM, limit: int | None, **options: Any
) -> Iterator[tuple[str, int | None]]:
    with stores.filled(store, **options) as memory:
        for question in store.questions[:limit]:
            answer = memory.ask(question["question"], now=store.now(question))
            yield question["kind"], score(judge, question, answer.text)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="a folder of sets, or locomo10.json")
    parser.add_argument("--set", default="locomo", choices=datasets.SETS)
    parser.add_argument("--judge", required=True, help="the model that scores")
    parser.add_argument("--model", help="the model that answers")
    parser.add_argument("--ollama", action="store_true", help="Ollama serves --model (mode B)")
    parser.add_argument("--embedder", help="the endpoint's embedding model (mode C)")
    parser.add_argument("--base-url")
    parser.add_argument("--limit", type=int, help="questions for each chat")
    arguments = parser.parse_args(argv)

    url, options = arguments.base_url, {}
    judge = OpenAILLM(arguments.judge, base_url=url, options={"temperature": 0})
    if model := arguments.model:
        options["llm"] = OllamaLLM(model) if arguments.ollama else OpenAILLM(model, base_url=url)
    if arguments.embedder:
        options["embedder"] = OpenAIEmbedder(arguments.embedder, base_url=url)

    scores = defaultdict(list)
    for store in datasets.load(arguments.data, arguments.set):
        for kind, verdict in verdicts(store, judge, arguments.limit, **options):
            scores["all"].append(verdict)
            scores[kind].append(verdict)
    for kind, found in scores.items():
        right = fmean((verdict or 0) >= RIGHT_FROM for verdict in found)
        print(f"{kind:<28} right {right:.3f}  n={len(found)}  unscored={found.count(None)}")


if __name__ == "__main__":
    try:
        main()
    except SLMError as error:
        sys.exit(str(error))
