"""What the tests of both frameworks share."""

import re

PORTO = "I live in Porto."
WHERE = "Where do I live?"
BLOCK = "<recalled_memories>"
FACTS = [
    PORTO,
    "My sister Ana is a dentist.",
    "I am allergic to peanuts.",
    "The staging database runs on db-07.",
]
ODD_TEXTS = {
    "blank": " \n",
    "surrogate": "caf\ud83d and more",
    "nul": "a\x00b",
    "template": "{query_str} {0} {{x}} %s",
    "past the limit": "start" + " " * 2_000_000 + "end",
}


def remember(memory, texts=FACTS):
    return memory.add_many({"text": text, "speaker": "user", "at": "2024-05-08"} for text in texts)


def turns(memory):
    return [(record.speaker, record.text) for record in memory.list(limit=None)]


def texts(memory):
    return [text for _, text in turns(memory)]


def ids_of(tool_output, word):
    """The ids on those lines of the search tool's output that hold the word."""
    return re.findall(rf"^id=(\S+) .*{word}", tool_output, re.MULTILINE)
