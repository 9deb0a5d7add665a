"""Made-up memories for tests that need a store with something else in it."""

import itertools
import random

_DOINGS = [
    "watered the tomatoes",
    "fixed the squeaky door",
    "read a chapter of a crime novel",
    "baked rye bread",
    "sorted old photographs",
    "practised scales on the piano",
    "cleaned the aquarium",
    "watched a documentary about volcanoes",
    "repainted the garden fence",
    "finished a jigsaw puzzle",
    "ironed a pile of shirts",
    "changed a bicycle tyre",
    "wrote postcards",
    "knitted half a scarf",
    "defrosted the freezer",
]
_MANNERS = ["slowly", "in a hurry", "with the radio on", "before breakfast", "despite the rain"]
_ENDINGS = [
    "and it went well",
    "and regretted it",
    "for the second time",
    "to calm down",
    "while the kettle boiled",
    "out of boredom",
    "as promised",
    "without any help",
]


def chores(count, **fields):
    """Up to 600 distinct, dull turns, as items for add_many."""
    texts = [f"I {' '.join(parts)}." for parts in itertools.product(_DOINGS, _MANNERS, _ENDINGS)]
    return [
        {"text": text, "at": "2020-01-01"} | fields
        for text in random.Random(0).sample(texts, count)
    ]


def ids(hits):
    return [hit.id for hit in hits]
