from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slm_core import Claim, InputError, RuleExtractor
from slm_core.language.claims import lexicon

NOW = datetime(2025, 6, 15, tzinfo=UTC)


def claims(text, speaker=None):
    return RuleExtractor().extract(text, speaker=speaker, at=NOW)


def triples(text, speaker=None):
    return [(c.entity, c.attribute, c.value) for c in claims(text, speaker) if c.attribute]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I live in Lisbon.", ("I", "home", "Lisbon")),
        ("btw i moved to porto last month", ("I", "home", "porto")),
        ("Any café tips, since I moved to Porto?", ("I", "home", "Porto")),
        ("My sister works at Acme.", ("my sister", "employer", "Acme")),
        ("Tom is my manager now.", ("I", "manager", "Tom")),
        ("My dog's name is Rex.", ("my dog", "name", "Rex")),
        ("The mayor of Springfield is Joe Quimby.", ("Springfield", "mayor", "Joe Quimby")),
        ("I saw my friend Ann. She moved to Oslo.", ("Ann", "home", "Oslo")),
        ("I just turned 35", ("I", "age", "35")),
        ("Ada founded Acme.", ("Ada", "founded", "Acme")),
    ],
)
def test_reads_entity_attribute_and_value(text, expected):
    assert expected in triples(text)


@pytest.mark.parametrize(
    "text",
    [
        "Do I live in Porto?",
        "I live in Porto?",
        "I wish I lived in Porto.",
        "If I move, I live in Porto.",
        "I might move to Porto.",
        "I used to live in Porto.",
        "I was living in Porto.",
        "I'm moving to Porto next year.",
        'He wrote "I live in Porto".',
        "Mum thinks I live in Porto.",
        "```\nI live in Porto\n```",
        "My old address is 4 Mill Lane.",
    ],
)
def test_what_is_not_asserted_makes_no_claim(text):
    assert claims(text) == []


def test_each_claim_has_the_span_of_its_own_clause():
    text = "Hi! Long story, but I live in Lisbon and work at Acme. Any tips?"
    spans = {c.attribute: text[slice(*c.span)] for c in claims(text) if c.attribute}
    assert spans == {"home": "I live in Lisbon", "employer": "work at Acme"}


def test_an_assistant_claims_only_what_it_tells_the_user_about_the_user():
    reply = "I live in the cloud. The capital of Peru is Lima. You live in Lisbon."
    assert triples(reply, "assistant") == [("I", "home", "Lisbon")]


def test_a_dated_event_says_since_when():
    (claim,) = claims("I moved to Leeds in 2009.")
    assert claim.valid_from == datetime(2010, 1, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    "fields",
    [
        {"entity": " "},
        {"value": 3},
        {"span": (4, 1)},
        {"relative_to": "Ann"},
        {"valid_from": "2024"},
        {"positive": "no"},
    ],
)
def test_a_malformed_claim_is_refused(fields):
    with pytest.raises(InputError):
        Claim(**{"entity": "I", "attribute": "home", "value": "Porto"} | fields)


VOCABULARY = [
    *sorted(lexicon.PRONOUNS | lexicon.DETERMINERS | lexicon.PREPOSITIONS | lexicon.AUXILIARIES),
    *["moved", "quit", "sold", "live", "work", "call", "me", "renamed", "started", "smoking", "no"],
    *[
        "Tom",
        "Tom's",
        "I'm",
        "don't",
        "and",
        ",",
        ".",
        "?",
        '"x"',
        '" "',
        '"\ud800"',
        "3",
        "9:30",
        "May 4",
    ],
    *["older", "years", "ago", "now", "sister", "name", "new", "job", "\0", "\ud800", "²", "İ's"],
]


@given(st.lists(st.sampled_from(VOCABULARY), max_size=12).map(" ".join) | st.text())
def test_any_text_gives_claims_with_spans_inside_it(text):
    for speaker in (None, "assistant"):
        for claim in claims(f"I {text}. {text}", speaker):
            assert 0 <= claim.span[0] < claim.span[1] <= 2 * len(text) + 4
