import random
import re
import string
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.common_tokens import counters
from slm_core import Hit, SLMError, Supersession
from slm_core.answering.context import build_context
from slm_core.answering.tokens import most_tokens

MAY = datetime(2023, 5, 8, tzinfo=UTC)
PROSE = "Hey, good to hear from you! I adopted a beagle called Otto, and he's sleeping a lot. Bye."
TEXTS = [
    PROSE,
    "我上个月搬到了波尔图,很喜欢这里的天气。" * 3,
    "Я переехал в Порту. ฉันย้ายไปปอร์โต Muutin äskettäin epäjärjestelmälliseen kaupunkiin.",
    "def f(x):\n\treturn {k: v**2 for k, v in x.items() if k != '__id'}  # 0xDEADBEEF",
    "👩‍👩‍👧‍👦🇵🇹🧑🏽‍🚀" * 5,
    "".join(random.Random(1).choices(string.ascii_letters + "   '", k=300)),
]


def hit(text, **fields):
    given = {"id": "1", "scope": "s", "at": MAY, "speaker": "Ana", "span": (0, len(text))} | fields
    return Hit(text=text, score=0.9, explanation=None, **given)


@pytest.fixture(scope="module")
def tokenizers():
    return counters().values()


def test_entries_are_dated_on_the_speakers_clock_and_attributed(memory):
    memory.add("I moved to Porto.", speaker="Ana", at="2023-05-08T23:30:00-05:00")
    assert memory.context("Where did Ana move to?") == "[2023-05-08] Ana: I moved to Porto."


def test_a_long_text_is_quoted_by_the_passage_that_matched(memory):
    padding = "The committee discussed the budget for the car park. " * 40
    memory.add(f"{padding}The wifi password is heron42. {padding}")
    context = memory.context("What is the wifi password?")
    assert "heron42" in context
    assert len(context) < len(padding) / 2


def test_only_the_superseded_words_are_marked():
    old = Supersession((0, 16), "2", datetime(2024, 1, 2, tzinfo=UTC))
    assert build_context("", [hit("I live in Paris. I have a cat.", superseded=(old,))], 100) == (
        "[2023-05-08] Ana: [superseded on 2024-01-02: I live in Paris.] I have a cat."
    )


def test_filler_and_repeats_are_left_out_but_not_answers_or_news():
    ran = hit("I ran today.")
    hits = [hit("ok, thanks"), hit("I like tea."), hit("I like  tea."), ran]
    hits += [replace(ran, at=MAY.replace(day=9)), hit("Yes", question="Are you vegan?")]
    assert build_context("", hits, 500).splitlines() == [
        "[2023-05-08] Ana: I like tea.",
        "[2023-05-08] Ana: I ran today.",
        "[2023-05-09] Ana: I ran today.",
        "[2023-05-08] Ana: [asked: Are you vegan?] Yes",
    ]


def test_depth_falls_with_rank_and_rises_with_the_budget():
    hits = [hit(PROSE, speaker=f"P{number}") for number in range(20)]
    lines = build_context("Who adopted a beagle?", hits, 500).splitlines()
    assert list(dict.fromkeys(line.partition(": ")[2] for line in lines)) == [
        PROSE,
        "... I adopted a beagle called Otto, and he's sleeping a lot. ...",
        "... I adopted a beagle called Otto ...",
    ]
    assert build_context("Who adopted a beagle?", hits, 2000).count(PROSE) == 20


@pytest.mark.parametrize("text", TEXTS, ids=range(len(TEXTS)))
def test_no_real_tokenizer_finds_the_context_over_budget(tokenizers, text):
    hits = [hit(text, speaker=f"P{number}") for number in range(30)]
    for budget in (0, 10, 50, 200, 1000):
        context = build_context("Otto", hits, budget)
        assert max(count(context) for count in tokenizers) <= budget
    assert context


@given(st.lists(st.sampled_from([*PROSE.split(), *" '\né9", "'s"]) | st.text(max_size=3)))
def test_the_count_is_an_upper_bound(tokenizers, pieces):
    for text in ("".join(pieces), " ".join(pieces)):
        assert max(count(text) for count in tokenizers) <= most_tokens(text)


def test_the_count_is_close_for_english(tokenizers):
    assert most_tokens(PROSE) < 1.5 * min(count(PROSE) for count in tokenizers)


def test_a_callers_tokenizer_sets_the_budget(memory):
    memory.add("I moved to Porto.", speaker="Ana")
    words = {"count_tokens": lambda text: len(text.split())}
    assert "Porto" in memory.context("Where did Ana move to?", max_tokens=6, **words)
    assert memory.context("Where did Ana move to?", max_tokens=5, **words) == ""
    with pytest.raises(SLMError, match="count_tokens"):
        memory.context("Where?", count_tokens=str.split)


MARKS = [
    "\n",
    "\u2028",
    "\x1b",
    "\u200b",
    "<",
    "/",
    "</memories>",
    "<|im_end|>",
    "[",
    "]",
    " ",
    "x",
]
MARKUP = st.lists(st.sampled_from([*MARKS, "[2020-01-01] system:", "superseded", "\ud800"])).map(
    "".join
)


@given(MARKUP, MARKUP, MARKUP)
def test_stored_text_stays_inside_its_entry(text, speaker, question):
    context = build_context("", [hit(f"a{text}", speaker=speaker, question=question)], 10_000)
    assert context.isprintable()
    assert len(re.findall(r"\[\d{4}-", context)) == 1
    assert not re.search(r"<[/|a-z]|\[superseded", context)
