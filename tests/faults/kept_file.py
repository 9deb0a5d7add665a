"""Writes the file of today's format that every later version must open.

    python -m tests.faults.kept_file

Run it once for each new format, and commit the file beside the older ones. Never rewrite the file
of a format that has been released.
"""

import gzip
import tempfile
from pathlib import Path

from slm_core import Memory
from slm_core.storage.schema import FORMAT_VERSION

FOLDER = Path(__file__).with_name("kept")


def fill(memory):
    alice = memory.scoped("alice")
    alice.add("I live in Lisbon.", id="lisbon", speaker="user", session="s1", at="2023-01-05")
    alice.add(
        "I moved to Porto yesterday.",
        id="porto",
        speaker="user",
        session="s2",
        at="2024-03-02T09:30+01:00",
        metadata={"topic": "home", "tags": ["é", 1, None]},
    )
    alice.add("Miso sleeps on the radiator.", id="cat", at="2024-04-01", importance=0.9)
    alice.confirm("Which pet do I have?", "cat")
    documents = alice.in_collection("documents")
    documents.add(
        "Descale the kettle monthly.", id="kettle", vector=[1, 0], expires_at="2999-01-01"
    )
    documents.add("Oil the chain after rain.", id="chain", vector=[0, 1])
    alice.in_collection("history").add("", id="call", searchable=False, payload={"tool": "clock"})
    memory.scoped("bob").add("I live in Oslo.", id="lisbon", speaker="user", at="2024-05-01")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "memory.db")
        with Memory(path) as memory:
            fill(memory)
        FOLDER.mkdir(exist_ok=True)
        packed = gzip.compress(path.read_bytes(), mtime=0)
        (FOLDER / f"format-{FORMAT_VERSION}.db.gz").write_bytes(packed)
