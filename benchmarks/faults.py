"""Kills, crowds, a full disk and forgotten bytes, at full size. The tests run the same, smaller.

python -m benchmarks.faults [--url postgresql://...] [--small-disk FOLDER]

Each trial raises AssertionError at the first broken promise, and else says what it went through.
"""

import argparse
import itertools
import multiprocessing
import os
import random
import re
import tempfile
import time
import zlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from slm_core import Encoding, Memory, StorageError

CITIES = ("Porto", "Oslo", "Lima", "Kyoto", "Accra", "Quito", "Perth")
_WORD = re.compile(r"\w{1,40}")
_BATCH = 6


class WordEncoder:
    """A random vector for each word. It takes no time, so the trials spend theirs in storage."""

    def __init__(self, dimensions: int = 384) -> None:
        self.name, self._dimensions = f"words-{dimensions}", dimensions

    def token_spans(self, text: str) -> list[tuple[int, int]]:
        return [word.span() for word in _WORD.finditer(text)]

    def encode_query(self, text: str) -> Encoding:
        spans = self.token_spans(text)[:256]
        words = [text[start:end].lower() for start, end in spans] or [""]
        tokens = np.array([_word_vector(word, self._dimensions) for word in words])
        vector, signs = tokens.sum(axis=0), np.packbits(tokens > 0, axis=1).view(np.uint64)
        return Encoding(vector / np.linalg.norm(vector), signs, spans)

    def encode_passages(self, texts: Sequence[str]) -> list[Encoding]:
        return [self.encode_query(text) for text in texts]


@lru_cache(maxsize=4_096)
def _word_vector(word: str, dimensions: int) -> np.ndarray:
    return np.random.default_rng(zlib.crc32(word.encode())).standard_normal(dimensions, np.float32)


opened = partial(Memory, embedder=WordEncoder())


def texts(memory: Memory) -> dict[str, str]:
    return {record.id: record.text for record in memory.list(limit=None)}


def file_bytes(path: str) -> bytes:
    """All that the store has on disk, as another process sees it."""
    # Closing a file here would drop this process's locks on it.
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply(_read_files, [Path(path)])


def _read_files(path: Path) -> bytes:
    return b"".join(file.read_bytes() for file in path.parent.glob(f"{path.name}*"))


def _step(number: int) -> dict[str, str | None]:
    """The nth write of an endless series: texts by id, or None for those to forget."""
    chance = random.Random(number)
    group, forgets = chance.randrange(30), chance.random() < 0.25
    return {
        f"{group}/{part}": None
        if forgets
        else f"I live in {chance.choice(CITIES)}. Note {number}." + " More." * chance.randrange(90)
        for part in range(_BATCH)
    }


def _write_until_killed(location: str, first: int, acknowledge) -> None:
    with opened(location) as memory:
        for number in itertools.count(first):
            step = _step(number)
            if None in step.values():
                memory.forget(list(step))
            else:
                memory.add_many(
                    {"id": id, "text": text, "speaker": id} for id, text in step.items()
                )
            acknowledge.send(number)


def kills(location: str, count: int) -> str:
    """SIGKILL a writer at a random moment, again and again. The first dies creating the store."""
    context, chance = multiprocessing.get_context("fork"), random.Random(0)
    expected: dict[str, str] = {}
    done = unacknowledged = 0

    def after(number: int) -> dict[str, str]:
        return {id: text for id, text in (expected | _step(number)).items() if text}

    for kill in range(count):
        acknowledged, acknowledge = context.Pipe(duplex=False)
        writer = context.Process(target=_write_until_killed, args=(location, done, acknowledge))
        writer.start()
        if kill % 10:  # the rest may die while they open the store
            assert acknowledged.poll(60), "the writer is stuck"
        time.sleep(chance.uniform(0, 0.15 if kill else 0.02))
        assert writer.is_alive(), "the writer failed"
        writer.kill()
        writer.join()
        while acknowledged.poll():
            expected, done = after(acknowledged.recv()), done + 1
        with opened(location) as memory:
            memory.maintain()  # waits for a commit that was still on its way to a server
            if (found := texts(memory)) != expected:
                assert found == after(done), f"kill {kill} lost a write or left half of one"
                expected, done, unacknowledged = found, done + 1, unacknowledged + 1
            assert memory.check() == []
    return f"{count} kills in {done:,} writes; {unacknowledged} fell between commit and return"


def _work_in_crowd(location: str, process: int, threads: int, rounds: int, start, latest) -> float:
    def work(worker: int) -> float:
        chance, slowest = random.Random(worker), 0.0
        start.wait(120)
        with opened(location) as memory:
            for turn in range(rounds):
                started = time.monotonic()
                memory.add(f"Worker {worker} finished turn {turn}.", id=f"{worker}/{turn}")
                latest[worker] = turn
                memory.add(f"Worker {worker} made a slip{worker}x{turn}x.", id=f"{worker}/slip")
                other = chance.randrange(len(latest))
                if (seen := latest[other]) >= 0:
                    hits = memory.recall("finished turn", where={"$id": f"{other}/{seen}"})
                    assert hits, "a recall missed another's commit"
                assert memory.forget(f"{worker}/slip") == 1
                slowest = max(slowest, time.monotonic() - started)
        return slowest

    with ThreadPoolExecutor(threads) as pool:
        return max(pool.map(work, range(process * threads, (process + 1) * threads)))


def crowd(location: str, processes: int, threads: int, rounds: int) -> str:
    """Every thread opens the new store at the same instant, then adds, recalls and forgets."""
    context, workers = multiprocessing.get_context("fork"), processes * threads
    start, latest = context.Barrier(workers), context.RawArray("i", [-1] * workers)
    slowest = context.RawArray("d", processes)

    def run(process: int) -> None:
        slowest[process] = _work_in_crowd(location, process, threads, rounds, start, latest)

    running = [context.Process(target=run, args=[process]) for process in range(processes)]
    for process in running:
        process.start()
    for process in running:
        process.join()
    assert [process.exitcode for process in running] == [0] * processes
    with opened(location) as memory:
        assert texts(memory).keys() == {f"{w}/{t}" for w in range(workers) for t in range(rounds)}
        assert memory.check() == []
    calls = 4 * workers * rounds
    return f"{processes}x{threads} workers, {calls:,} calls; slowest four {max(slowest):.1f} s"


def forgotten_bytes(path: str, rounds: int) -> str:
    """Add, resize and forget at random, so that SQLite moves rows between pages all the time."""
    chance, numbers = random.Random(0), itertools.count(100_000)
    kept: set[str] = set()

    def padding() -> dict[str, str]:
        return {"padding": "-" * chance.randrange(3_000)}

    with opened(path) as memory:
        for _ in range(rounds):
            new = [f"mark{number}" for number in itertools.islice(numbers, 40)]
            kept.update(
                memory.add_many({"id": id, "text": id, "metadata": padding()} for id in new)
            )
            for id in chance.sample(sorted(kept), 40):
                memory.update(id, metadata=padding())
            gone = chance.sample(sorted(kept), 20)
            memory.forget(gone)
            kept.difference_update(gone)
            found = {id.decode() for id in re.findall(rb"mark\d{6}", file_bytes(path))}
            assert found == kept, f"{len(found - kept)} forgotten memories are still on disk"
    return f"no trace of {20 * rounds:,} forgotten among {80 * rounds:,} adds and updates"


def full_disk(path: str, make_room) -> str:
    """Write until that fails. The store must say why, lose nothing, and go on once it has room."""
    acknowledged: dict[str, str] = {}
    with opened(path) as memory:
        try:
            for number in range(10_000):
                batch = {f"{number}/{part}": f"Note {number}. " * 50 for part in range(_BATCH)}
                memory.add_many({"id": id, "text": text} for id, text in batch.items())
                acknowledged |= batch
        except StorageError as error:
            message = str(error)
        else:
            raise AssertionError("the disk never filled")
        assert "disk" in message and "full" in message, message
        assert acknowledged and texts(memory) == acknowledged and memory.recall("note")
        make_room()
        acknowledged[memory.add("There is room again.")] = "There is room again."
    with opened(path) as memory:
        assert texts(memory) == acknowledged and memory.check() == []
    return f"after {len(acknowledged) - 1:,} memories: {message}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--url", help="try this Postgres server instead of a file")
    parser.add_argument("--small-disk", type=Path, help="a folder on a file system of 4 to 50 MB")
    options = parser.parse_args()
    trials = [partial(kills, count=200), partial(crowd, processes=4, threads=8, rounds=25)]
    if options.url:
        from benchmarks.postgres import scratch
    else:
        trials.append(partial(forgotten_bytes, rounds=100))
    for trial in trials:
        with tempfile.TemporaryDirectory() as folder:
            path = str(Path(folder, "memory.db"))
            with scratch(options.url) if options.url else nullcontext(path) as location:
                print(f"{trial.func.__name__}: {trial(location)}", flush=True)
    if options.small_disk:
        with tempfile.TemporaryDirectory(dir=options.small_disk) as folder:
            ballast = Path(folder, "ballast")
            ballast.write_bytes(os.urandom(2**21))
            print("full_disk:", full_disk(str(Path(folder, "memory.db")), ballast.unlink))


if __name__ == "__main__":
    main()
