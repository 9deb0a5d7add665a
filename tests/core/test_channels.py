"""Each channel has a memory that only it can find, and that is missed without it."""

import math
import random
from collections import Counter

import pytest
from rank_bm25 import BM25Okapi

from slm_core import Settings
from slm_core.language.terms import terms
from slm_core.settings import CHANNELS
from tests.corpus import chores, ids


def assert_needs(channel, open_memory, query, expected, k=3, **options):
    hits = {hit.id: hit for hit in open_memory().recall(query, k, **options)}
    assert channel in hits[expected].explanation.channels
    others = Settings(channels=tuple(set(CHANNELS) - {channel}), bridges=False)
    assert expected not in ids(open_memory(settings=others).recall(query, k, **options))


def test_semantic_finds_other_words_for_the_same_thing(open_memory):
    open_memory().add_many([{"id": "it", "text": "My puppy adores the seaside."}, *chores(150)])
    assert_needs("semantic", open_memory, "Does the dog like beaches?", "it")


def test_bm25_finds_a_code_that_the_encoder_cannot_tell_from_others(open_memory):
    codes = [f"e{n}" for n in random.Random(1).sample(range(10_000, 99_999), 200)]
    aside = " ".join(item["text"] for item in chores(6))
    open_memory().add_many(
        [{"id": "it", "text": f"{aside} Then it showed e40417."}]
        + [{"text": f"error {code}"} for code in codes]
    )
    assert_needs("bm25", open_memory, "error e40417", "it")


def test_graph_follows_names_to_a_memory_that_shares_nothing_with_the_query(open_memory):
    open_memory().add_many(
        [
            {"text": "Odile mentors Tarquin."},
            {"id": "it", "text": "Tarquin: 0.3 mm, matte, batch nine."},
            *chores(300),
        ]
    )
    query = "What chores and hobbies has Odile been busy with around the house?"
    assert_needs("graph", open_memory, query, "it", k=100)


def test_time_finds_what_was_said_or_happened_on_a_day(open_memory):
    told = {"id": "it", "text": "Passport renewed yesterday.", "at": "2023-05-08T10:00"}
    open_memory().add_many([told, *chores(300)])
    assert_needs("time", open_memory, "What did I do on 07.05.2023?", "it")


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("What did I do in May 2023?", "may"),
        ("What did I do on 29.12.2023?", "december"),
        ("What did I do last week?", "last week"),
        ("What did I do 3 days ago?", "three days"),
    ],
)
def test_a_date_in_the_query_picks_among_like_memories(memory, query, expected):
    memory.add_many(
        [
            {"id": "may", "text": "I went sailing.", "at": "2023-05-17"},
            {"id": "december", "text": "I went skating yesterday.", "at": "2023-12-30"},
            {"id": "last week", "text": "I went bowling.", "at": "2024-03-05"},
            {"id": "three days", "text": "I went climbing.", "at": "2024-03-12"},
            *chores(20),
        ]
    )
    assert memory.recall(query, now="2024-03-15T12:00")[0].id == expected


def test_yesterday_is_the_speakers_yesterday(memory):
    memory.add("I fixed the sink yesterday.", id="west", at="2024-05-08T23:30-07:00")
    memory.add("I fixed the tap yesterday.", id="east", at="2024-05-09T06:30+00:00")
    hits = memory.recall("What did I fix on 7 May 2024?", now="2024-06-01T00:00-07:00")
    assert ids(hits) == ["west", "east"]


def test_foresight_finds_what_is_coming_up(memory):
    memory.add_many(
        [
            {"id": "it", "text": "The tax return is due on 12 March.", "at": "2024-02-01"},
            {"text": "The dentist is booked for 20 June.", "at": "2024-02-02"},
            {"text": "I'm going to the opera next week.", "at": "2023-10-02"},
            *chores(30),
        ]
    )
    assert "tax return" in memory.context("What is coming up next week?", now="2024-03-06")
    assert memory.recall("What is coming up next week?", now="2024-03-06")[0].id == "it"


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("我下个月要搬到北京去", "北京"),
        ("東京タワーに行きました", "タワー"),
        ("ฉันชอบกินข้าวผัดมาก", "ข้าวผัด"),
        ("서울에서 살아요", "서울"),
        ("मुझे आम पसंद है", "आम"),
        ("Un café à Besançon", "besancon"),
        ("Łódź was lovely", "lodz"),
        ("Deploy to db-07.prod.example.com tonight", "db-07.prod.example.com"),
        ("It failed with ERR_CONN_RESET again", "err_conn_reset"),
        ("Ticket PROJ-4417 is blocked", "4417"),
        ("She was running late", "runs"),
    ],
)
def test_bm25_finds_any_script_and_identifier(memory, text, query):
    decoys = ["我喜欢上海", "วันนี้ฝนตก", "Deploy to db-01.prod.example.com", "ERR_CONN_REFUSED"]
    memory.add_many([{"id": "it", "text": text}, *({"text": decoy} for decoy in decoys)])
    assert memory.recall(query)[0].id == "it"
    assert memory.recall(query)[0].explanation.channels["bm25"] == 1


class PositiveIdf(BM25Okapi):
    def _calc_idf(self, frequencies):
        for term, count in frequencies.items():
            self.idf[term] = math.log1p((self.corpus_size - count + 0.5) / (count + 0.5))


def test_bm25_agrees_with_rank_bm25_through_adds_replacements_and_forgets(memory):
    chance, stored = random.Random(0), {}
    vocabulary = list(Counter(term for item in chores(100) for term in item["text"].split()))
    for _ in range(6):
        batch = {
            str(chance.randrange(60)): " ".join(
                chance.choices(vocabulary, k=chance.choice([3, 9, 200]))
            )
            for _ in range(15)
        }
        memory.add_many({"id": id, "text": text} for id, text in batch.items())
        stored |= batch
        memory.forget(victim := chance.choice(list(stored)))
        del stored[victim]

        query = "baked bread photographs kettle"
        oracle = PositiveIdf([terms(text) for text in stored.values()], k1=1.2, b=0.75)
        expected = dict(zip(stored, oracle.get_scores(terms(query)), strict=True))
        hits = memory.recall(query, k=100, channels=["bm25"])
        found = {hit.id: hit.explanation.channel_scores["bm25"] for hit in hits}
        assert found == pytest.approx({id: score for id, score in expected.items() if score})


def test_spreading_activation_decays_and_damps_hubs(memory):
    memory.add_many(
        [
            {"id": "seed", "text": "Quill and Rook and Heron."},
            {"id": "second hop", "text": "Rook and Zebra."},
            {"id": "third hop", "text": "Zebra and Yak."},
            {"id": "fourth hop", "text": "Yak."},
            *({"id": f"hub {n}", "text": f"Heron {n}."} for n in range(40)),
        ]
    )
    hits = memory.recall("Quill", k=100, channels=["graph"])
    activation = {hit.id: hit.explanation.channel_scores["graph"] for hit in hits}
    pair, hub = (math.log1p(44 / mentions) / math.log1p(44) for mentions in (2, 41))
    expected = {
        "seed": 1,
        "second hop": 0.7 * pair,
        "third hop": (0.7 * pair) ** 2,
        "hub 0": 0.7 * hub,
    }
    assert {id: activation[id] for id in expected} == pytest.approx(expected, abs=2e-3)
    assert "fourth hop" not in activation


def test_hopfield_is_a_fifth_channel_on_request(open_memory):
    memory = open_memory(settings=Settings(channels=(*CHANNELS, "hopfield")))
    memory.add_many([{"id": "it", "text": "My puppy adores the seaside."}, *chores(50)])
    assert memory.recall("Does the dog like beaches?")[0].explanation.channels["hopfield"] == 1
    assert "hopfield" not in open_memory().recall("dog")[0].explanation.channels


@pytest.mark.parametrize(
    ("query", "query_type"),
    [
        ("When did we meet?", "temporal"),
        ("Who is the manager of Ana's brother?", "multi-hop"),
        ("How many trips have I taken?", "aggregation"),
        ("What do I think about jazz?", "opinion"),
        ("Where is the charger?", "factual"),
        ("Ana", "entity"),
        ("charger", "general"),
    ],
)
def test_queries_are_classified(memory, query, query_type):
    memory.add("Something.")
    assert memory.recall(query)[0].explanation.query_type == query_type
