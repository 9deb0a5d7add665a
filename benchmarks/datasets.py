"""Reads the evaluation sets. docs/benchmarks.md describes their format and sources."""

import gzip
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

SETS = ("locomo", "realtalk", "longmemeval", "beam", "scifact")
_MEMORY_KEYS = ("id", "text", "speaker", "session", "at")
_LOCOMO_KINDS = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}


@dataclass(frozen=True)
class Store:
    """The memories of one scope, and the questions about them."""

    name: str
    memories: list[dict[str, Any]]
    questions: list[dict[str, Any]]

    @property
    def items(self) -> list[dict[str, Any]]:
        """What the product may see of the memories: the argument of `add_many`."""
        return [{key: memory.get(key) for key in _MEMORY_KEYS} for memory in self.memories]

    def now(self, question: dict[str, Any]) -> str | None:
        return question.get("asked_at") or self.memories[-1].get("at")


def load(data: Path, name: str) -> list[Store]:
    """The set `name` from a folder. If `data` is a file, it is the public locomo10.json."""
    if data.is_file():
        chats = json.loads(data.read_text(encoding="utf-8"))
        return [_locomo_store(number, chat) for number, chat in enumerate(chats)]
    return [
        Store(store["name"], store["memories"], store["questions"])
        for store in _lines(data / f"{name}.jsonl.gz")
    ]


def filler(data: Path) -> list[dict[str, Any]]:
    """Real chat turns about nothing in particular, as items for `add_many`."""
    return [
        {"text": text, "speaker": ("Ana", "Ben")[turn % 2], "session": chat["id"]}
        for chat in _lines(data / "topical_chat.jsonl.gz")
        for turn, text in enumerate(chat["turns"])
        if text.strip()
    ]


def texts(items: Iterable[dict[str, Any]]) -> list[str]:
    """Each memory as one document, for systems that know nothing of speakers."""
    return [
        f"{item['speaker']}: {item['text']}" if item.get("speaker") else item["text"]
        for item in items
    ]


def _lines(path: Path) -> Iterator[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def _locomo_store(number: int, chat: dict[str, Any]) -> Store:
    conversation = chat["conversation"]
    sessions = [key for key in conversation if re.fullmatch(r"session_\d+", key)]
    memories = [
        {
            "id": turn["dia_id"],
            "text": turn["text"]
            + (f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""),
            "speaker": turn["speaker"],
            "session": session,
            "at": datetime.strptime(conversation[f"{session}_date_time"], "%I:%M %p on %d %B, %Y")
            .replace(tzinfo=UTC)
            .isoformat(),
        }
        for session in sorted(sessions, key=lambda key: int(key.split("_")[1]))
        for turn in conversation[session]
    ]
    ids = {memory["id"] for memory in memories}
    questions = [
        {
            "question": entry["question"],
            "answer": str(entry["answer"]),
            "kind": _LOCOMO_KINDS[entry["category"]],
            "evidence": sorted(
                ids.intersection(re.findall(r"D\d+:\d+", " ".join(entry["evidence"])))
            ),
        }
        for entry in chat["qa"]
        if entry["category"] in _LOCOMO_KINDS
    ]
    answerable = [question for question in questions if question["evidence"]]
    return Store(chat.get("sample_id", f"chat-{number}"), memories, answerable)
