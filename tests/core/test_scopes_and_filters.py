import pytest

from slm_core import InputError
from tests.corpus import chores, ids

LOOKALIKES = ["john", "John", "john ", "john%", "john_", "john/1", "jöhn", "john\0", "john'--"]


def test_scopes_match_exactly(memory):
    for scope in LOOKALIKES:
        memory.scoped(scope).add(f"The secret of {scope!r}.", id="same")
    memory.scoped("john").erase()
    assert set(memory.scopes()) == set(LOOKALIKES[1:])
    for scope in LOOKALIKES[1:]:
        assert [hit.text for hit in memory.scoped(scope).recall("secret")] == [
            f"The secret of {scope!r}."
        ]


def test_another_scope_changes_no_score(memory):
    memory.add_many([{"text": "I baked a lemon cake."}, *chores(30)])
    before = [(hit.id, hit.score) for hit in memory.recall("What did I bake?")]
    memory.scoped("bob").add_many({"text": f"I baked lemon cake number {n}."} for n in range(40))
    assert [(hit.id, hit.score) for hit in memory.recall("What did I bake?")] == before


def test_recall_over_several_scopes(memory):
    memory.add("My desk is by the window.")
    memory.scoped("team").add("The team retrospective is held on Fridays.")
    memory.scoped("bob").add("Bob skips the retrospective.")
    hits = memory.recall("When is the retrospective?", scopes=["alice", "team"])
    assert [hit.scope for hit in hits] == ["team", "alice"]


def test_a_filter_applies_before_top_k(memory):
    memory.add_many(chores(300, metadata={"topic": "chores"}))
    id = memory.add("Quarks come in six flavours.", metadata={"topic": "physics"})
    assert ids(memory.recall("baked rye bread", k=3, where={"topic": "physics"})) == [id]


def test_a_filtered_out_neighbour_is_neither_returned_nor_quoted(memory):
    memory.add("Is the merger with Initech secret?", session="s", metadata={"public": False})
    reply = memory.add("Yes.", session="s", metadata={"public": True})
    assert [(hit.id, hit.question) for hit in memory.recall("merger", where={"public": True})] == [
        (reply, None)
    ]


METADATA = {
    "a": {"n": 1, "topic": "Food", "tags": ["x", "y"], "place": {"city": "Porto"}},
    "b": {"n": 2.5, "topic": "sport", "tags": [], "place.city": "Oslo"},
    "c": {"n": True, "topic": None, "$ref": 1},
    "d": {"n": "3", "tags": ["y"]},
}


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ({}, "abcd"),
        ({"n": 1}, "a"),
        ({"n": 1.0}, "a"),
        ({"n": True}, "c"),
        ({"topic": None}, "c"),
        ({"topic": {"$ne": "sport"}}, "acd"),
        ({"n": {"$gt": 0, "$lte": 2.5}}, "ab"),
        ({"n": {"$gte": "3"}}, "d"),
        ({"n": {"$lt": 2}}, "a"),
        ({"n": {"$in": [1, "3"]}}, "ad"),
        ({"n": {"$nin": [1, "3"]}}, "bc"),
        ({"topic": {"$exists": False}}, "d"),
        ({"tags": {"$empty": True}}, "bc"),
        ({"tags": ["y"]}, "d"),
        ({"tags": {"$any": ["x", "y"]}}, "ad"),
        ({"tags": {"$all": ["x", "y"]}}, "a"),
        ({"tags": {"$contains": "x"}}, "a"),
        ({"topic": {"$contains": "foo"}}, ""),
        ({"topic": {"$icontains": "foo"}}, "a"),
        ({"place.city": {"$in": ["Porto", "Oslo"]}}, "ab"),
        ({("place", "city"): {"$exists": True}}, "a"),
        ({"place": {"city": "Porto"}}, "a"),
        ({("$ref",): 1}, "c"),
        ({"$or": [{"n": 1}, {"topic": "sport"}]}, "ab"),
        ({"$or": []}, ""),
        ({"$and": [{"n": 1}, {"topic": "sport"}]}, ""),
        ({"$not": {"$or": [{"n": 1}, {"n": "3"}]}}, "bc"),
        ({"$speaker": "speaker b"}, "b"),
        ({"$session": None, "$id": {"$ne": "a"}, "$state": "active"}, "bcd"),
        ({"$at": {"$gte": "2024-01-03"}}, "cd"),
    ],
)
def test_filter_operators(memory, where, expected):
    memory.add_many(
        {
            "id": id,
            "text": "A note.",
            "metadata": data,
            "speaker": f"speaker {id}",
            "at": f"2024-01-0{day}",
        }
        for day, (id, data) in enumerate(METADATA.items(), 1)
    )
    assert "".join(ids(memory.list(where=where))) == expected
    assert sorted(ids(memory.recall("note", where=where))) == list(expected)


@pytest.mark.parametrize(
    "where",
    [
        "topic = 'food'",
        {"n": {"$like": 1}},
        {"$xor": []},
        {"n": {"$in": "abc"}},
        {"n": {"$gt": None}},
        {"n": {"$exists": "no"}},
        {"$state": "asleep"},
        {"n": object()},
    ],
)
def test_a_bad_filter_is_refused_even_on_an_empty_store(memory, where):
    with pytest.raises(InputError):
        memory.recall("anything", where=where)
