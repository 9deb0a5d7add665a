"""Which replies count as only restating a memory."""

import pytest

from slm_core.chat import Exchange
from tests.adapters.helpers import FACTS, PORTO, WHERE, remember

SISTER, PEANUTS = FACTS[1:3]


@pytest.mark.parametrize(
    ("said", "reply", "restated"),
    [
        (WHERE, "Porto.", [PORTO]),
        (WHERE, "You told me on 8 May 2024 that you live in Porto! Anything else?", [PORTO]),
        (WHERE, "As you mentioned earlier, your home is in Porto.", [PORTO]),
        ("Do I live in Porto?", "Yes, you live in Porto.", [PORTO]),
        ("What do you know?", "You live in Porto and are allergic to peanuts.", [PORTO, PEANUTS]),
        ("What does Ana do?", "Your sister Ana works as a dentist.", [SISTER]),
        ("I play the cello.", "Noted: you play the cello.", ["I play the cello."]),
        (WHERE, "I don't know.", []),
        (WHERE, "You live in Porto, three hours from Lisbon.", []),
        ("Any tips?", "As you live in Porto, try the wine cellars and a boat up the river.", []),
        ("Book Ana the dentist.", "Ana the dentist is booked for 14:30.", []),
        ("What is the largest planet?", "Jupiter is the largest planet.", []),
    ],
)
def test_an_echo_names_its_sources(memory, said, reply, restated):
    remember(memory)
    exchange = Exchange(memory, "s", None)
    exchange.recall(said, [], max_tokens=1_000, min_score=0)
    exchange.hear([said])
    exchange.answer([reply])
    sources = memory.get_many(memory.list()[-1].echo_of)
    assert {source.text for source in sources} == set(restated)
