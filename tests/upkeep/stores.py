"""What the upkeep tests share."""

import io
import json
import zlib

import numpy as np

from slm_core import Claim, Encoding


class Hashed:
    """An encoder that costs nothing. It can be told to fail at its nth batch."""

    def __init__(self, name="hashed", size=16, fail_at=None, failure=KeyboardInterrupt):
        self.name, self.size, self.fail_at, self.failure = name, size, fail_at, failure
        self.batches = 0

    def token_spans(self, text):
        return [(at, min(at + 4, len(text))) for at in range(0, len(text), 4)]

    def encode_query(self, text):
        chance = np.random.default_rng(zlib.crc32(text.encode()))
        vector = chance.standard_normal(self.size).astype(np.float32)
        signs = chance.integers(2**63, size=(1, 1)).astype(np.uint64)
        return Encoding(vector / np.linalg.norm(vector), signs, [(0, len(text))])

    def encode_passages(self, texts):
        self.batches += 1
        if self.batches == self.fail_at:
            raise self.failure
        return [self.encode_query(text) for text in texts]


def fill(memory):
    """One of everything that a store can hold, in two scopes."""
    alice, bob = memory.scoped("alice"), memory.scoped("bob")
    alice.add("I live in Lisbon.", id="old", speaker="user", at="2023-01-05T09:00+05:30")
    alice.add("I moved to Porto.", id="new", speaker="user", at="2024-02-01", session="s1")
    alice.add("So you live in Porto.", id="echo", speaker="assistant", echo_of=["new"])
    alice.add("The code is 1234.", id="code", at="2020-01-01", metadata={"a": [1, {"b": None}]})
    alice.add("The code changed.", id="recode", importance=0.9, expires_at="2999-01-01")
    alice.add("Desk: 4B", id="desk", at="2022-01-01", claims=[Claim("I", "desk", "4B")])
    alice.add("Desk: 7A", id="redesk", at="2023-01-01", claims=[Claim("I", "desk", "7A")])
    alice.add("", id="hidden", searchable=False, payload={"tool": "search"})
    alice.add("NUL \0, lone \ud800, line\u2028break, 猫 🐈", id="odd \udc80")
    alice.supersede("code", "recode")
    alice.confirm("Where is home?", "new")
    alice.in_collection("documents").add("A manual. " * 80, id="old", vector=[0.1, 0.2, 0.3])
    bob.add("I work at Acme.", id="old", speaker="user", at="2021-01-01")
    bob.add("I work at Globex now.", id="new", speaker="user", at="2022-01-01")
    bob.restore("old")
    alice.maintain()


def lines(memory):
    """All that the store holds, as an export has it."""
    memory.export(stream := io.StringIO())
    return [json.loads(line) for line in stream.getvalue().splitlines()]


def texts(memory):
    return [record.text for record in memory.list(limit=None)]
