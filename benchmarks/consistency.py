"""How well memory knows what is true now. Run `python -m benchmarks.consistency DATA`."""

import json
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import click

from benchmarks.datasets import Store, filler, load
from benchmarks.stores import CachedEncoder, filled
from slm_core import RELEVANT, Hit, Memory, Settings

OWN_PAIRS = Path(__file__).parent / "data"
PARTS = ("pairs", "held-out", "facts", "updates", "chats")
_WITHOUT = Settings(consistency=False, bridges=False, lifecycle=False)
_WITH = Settings(lifecycle=False)


def pairs(path: Path) -> str:
    right: dict[bool, list[bool]] = {True: [], False: []}
    with (
        tempfile.TemporaryDirectory() as folder,
        Memory(Path(folder, "pairs.db"), embedder=CachedEncoder()) as memory,
    ):
        for number, pair in enumerate(_lines(path)):
            scope = memory.scoped(str(number))
            earlier, later = scope.add_many({"text": pair[key]} for key in ("earlier", "later"))
            found = (record := scope.get(earlier)) is not None and record.superseded_by == later
            right[pair["supersedes"]].append(found == pair["supersedes"])
    return f"{path.stem}: updates found {_share(right[True])}, left alone {_share(right[False])}"


def questions(path: Path, small_talk: list[dict]) -> Iterator[str]:
    """Each pair that comes with a question, told two months apart among small talk."""
    outcomes = defaultdict(list)
    with filled(Store("asked", [], []), settings=_WITH) as memory:
        memory.add_many(turn | {"speaker": "user", "at": "2024-02-01"} for turn in small_talk)
        for pair in (pair for pair in _lines(path) if "question" in pair):
            memory.add(pair["earlier"], id="earlier", speaker="user", at="2024-01-01")
            memory.add(pair["later"], id="later", speaker="user", at="2024-03-01")
            hits = memory.recall(pair["question"], 10, now="2024-04-01")
            found = [hit for hit in hits if hit.id in ("earlier", "later")]
            kind, answer = ("update", "later") if pair["supersedes"] else ("no update", "earlier")
            ids, shown = [h.id for h in found], [h.id for h in found if h.score >= RELEVANT]
            outcomes[f"{kind}: the {answer} ranks first"].append(ids[:1] == [answer])
            outcomes[f"{kind}: the {answer} scores as relevant"].append(answer in shown)
    yield from (f"{label} {_share(values)}" for label, values in sorted(outcomes.items()))


def facts(store: Store) -> Iterator[str]:
    with filled(store) as memory:
        found = {conflict.ids for conflict in memory.conflicts() if conflict.kind == "superseded"}
        true = {(new["supersedes"], new["id"]) for new in store.memories if new["supersedes"]}
        yield f"precision {_share([pair in true for pair in found])}"
        yield f"recall {_share([pair in found for pair in true])}"
        for kind, k in (("single-hop", 1), ("multi-hop", 10)):
            answered = [
                any(_holds(hit, asked["answer"]) for hit in memory.recall(asked["question"], k))
                for asked in store.questions
                if asked["kind"] == kind
            ]
            yield f"{kind}: a current memory in the top {k} holds the answer {_share(answered)}"


def updates(store: Store) -> Iterator[str]:
    for name, settings in (("without", _WITHOUT), ("with", _WITH)):
        with filled(store, settings=settings) as memory:
            above = []
            for asked in (question for question in store.questions if question.get("stale")):
                ids = [
                    hit.id for hit in memory.recall(asked["question"], 100, now=store.now(asked))
                ]
                first = next((id for id in ids if id in asked["stale"] + asked["current"]), None)
                above.append(first in asked["current"])
            yield f"{name} consistency: current above stale {_share(above)}"


def chats(stores: list[Store]) -> Iterator[str]:
    for name, settings in (("without", _WITHOUT), ("with", _WITH)):
        recalls, ranks, conflicts = [], [], []
        for store in stores:
            with filled(store, settings=settings) as memory:
                conflicts += memory.conflicts()
                for asked in store.questions:
                    ids = [
                        hit.id for hit in memory.recall(asked["question"], 10, now=store.now(asked))
                    ]
                    found = [rank for rank, id in enumerate(ids, 1) if id in asked["evidence"]]
                    recalls.append(len(found) / len(set(asked["evidence"])))
                    ranks.append(1 / found[0] if found else 0)
        yield f"{name} consistency and bridges: R@10 {mean(recalls):.4f}, MRR {mean(ranks):.4f}"
    yield f"{len(conflicts)} conflicts in {sum(len(store.memories) for store in stores)} memories"
    for conflict in conflicts:
        yield "  " + " -> ".join(repr(statement.text) for statement in conflict.statements)


def _lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def _holds(hit: Hit, answer: str) -> bool:
    return not hit.superseded and answer.casefold() in hit.text.casefold()


def _share(outcomes: list[bool]) -> str:
    return f"{sum(outcomes)}/{len(outcomes)} ({sum(outcomes) / max(len(outcomes), 1):.0%})"


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--part", "parts", type=click.Choice(PARTS), multiple=True, default=PARTS)
def main(data: Path, parts: tuple[str, ...]) -> None:
    def report(name: str, lines: Iterator[str]) -> None:
        click.echo("\n  ".join([name, *lines]))

    if "pairs" in parts:
        click.echo(pairs(data / "statement_pairs.jsonl"))
    for part, name in (("pairs", "development"), ("held-out", "held_out")):
        if part in parts:
            path = OWN_PAIRS / f"statement_pairs_{name}.jsonl"
            report(pairs(path), questions(path, filler(data)[:600]))
    if "facts" in parts:
        report("fact_updates", facts(load(data, "fact_updates")[0]))
    if "updates" in parts:
        report("longmemeval updates", updates(load(data, "longmemeval")[0]))
    if "chats" in parts:
        for name in ("locomo", "realtalk", "longmemeval"):
            report(name, chats(load(data, name)))


if __name__ == "__main__":
    main()
