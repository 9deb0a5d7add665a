"""Other programs' files, as people really save them."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slm_core import InputError, Memory
from tests.upkeep.stores import Hashed


@pytest.fixture
def load(tmp_path):
    def load_(name, content, **options):
        if not isinstance(content, str | bytes):
            content = json.dumps(content, indent=2)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        with Memory(":memory:", scope="me", embedder=Hashed()) as memory:
            memory.import_file(tmp_path / name, **options)
            return memory.list()

    return load_


def test_openai_messages(load):
    parts = [{"type": "text", "text": "What is this?"}, {"type": "image_url", "image_url": {}}]
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": parts},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
        {"role": "tool", "content": "cat", "tool_call_id": "1"},
        {"role": "Assistant", "content": "A cat."},
    ]
    for document in (messages, {"model": "m", "messages": messages}):
        records = load("chat.json", document)
        assert [(each.speaker, each.text, each.searchable) for each in records] == [
            ("system", "Be brief.", False),
            ("user", "What is this?", True),
            ("tool", "cat", False),
            ("assistant", "A cat.", True),
        ]
        assert {record.session for record in records} == {"chat"}


def test_each_conversation_of_a_file_is_a_session(load):
    line = json.dumps({"messages": [{"role": "user", "content": "Hi."}]}) + "\n"
    assert [record.session for record in load("all.jsonl", line * 2)] == ["all", "all#2"]


def test_a_mem0_dump(load):
    row = {
        "id": "892db2ae",
        "memory": "Likes green tea",
        "hash": "4b1a",
        "metadata": {"topic": "food"},
        "created_at": "2024-07-20T01:30:36.275141-07:00",
        "updated_at": None,
        "user_id": "alice",
        "run_id": "r1",
    }
    for dump in ([row], {"results": [row], "relations": []}, {"count": 1, "results": [row]}):
        (record,) = load("mem0.json", dump)
        assert (record.id, record.text, record.session) == ("892db2ae", "Likes green tea", "r1")
        assert record.local_at.isoformat() == row["created_at"]
        assert record.metadata == {"topic": "food", "hash": "4b1a", "user_id": "alice"}


@pytest.mark.parametrize(
    "table",
    [
        'text,date,importance,topic\n"Tea, café",2024-05-28,0.5,food\n',
        '\ufeffText , Date, Importance,topic\r\n"Tea, café", 2024-05-28, 0.5, food',
        "sep=;\ntext;date;importance;topic\nTea, café;28.05.2024;0,5;food\n;;;\n",
        "text\tdate\timportance\ttopic\t\nTea, café\t28 May 2024\t0.5\tfood\t\n",
        'Note\nExported,today\n\n,text,date,importance,topic\n,"Tea, café",5/28/2024,0.5,food\n',
        'content,created_at,importance,metadata\n"Tea, café",1716854400,.5,"{""topic"":""food""}"',
    ],
)
def test_tables(load, table):
    (record,) = load("Notes.CSV", table)
    assert (record.text, record.importance) == ("Tea, café", 0.5)
    assert (record.at.isoformat(), record.metadata) == (
        "2024-05-28T00:00:00+00:00",
        {"topic": "food"},
    )


@pytest.mark.parametrize(
    ("written", "day_first", "meant"),
    [
        ("1716899400000", None, "2024-05-28T12:30:00+00:00"),
        ("2024/05/08 2:30 PM", True, "2024-05-08T14:30:00+00:00"),
        ("Tue May 28 2024 14:30:00 GMT+0200", None, "2024-05-28T14:30:00+02:00"),
        ("01/02/2024", True, "2024-02-01T00:00:00+00:00"),
        ("01/02/2024", False, "2024-01-02T00:00:00+00:00"),
        ("20240508", None, "2024-05-08T00:00:00+00:00"),
    ],
)
def test_times(load, written, day_first, meant):
    (record,) = load("a.csv", f"text,at\nHi,{written}", day_first=day_first)
    assert record.local_at.isoformat() == meant


def test_a_date_against_the_stated_order_is_refused(load):
    with pytest.raises(InputError, match="line 2: '5/28/2024' is not a time"):
        load("a.csv", "text,at\nHi,5/28/2024", day_first=True)


def test_gaps_that_pandas_left_are_no_values(load):
    (record,) = load("a.json", '{"text": "Hi", "id": 7.0, "importance": NaN, "topic": NaN}')
    assert (record.id, record.metadata) == ("7", {})


def test_a_date_column_and_a_time_column_are_one_time(load):
    (record,) = load("a.csv", "date,time,text\n2024-05-28,14:30,Hi")
    assert record.at.isoformat() == "2024-05-28T14:30:00+00:00"


def test_markdown(load):
    page = "---\ntags: a\n---\n# Me\nI moved\nto Porto.\n\n## Food\n- Tea\n  - green\n- Figs\n"
    page += "\n***\n# Code\n```\n# no heading\n\nx = 1\n```\n[home]: /index\n## Call Ana"
    assert [(each.text, each.metadata.get("section")) for each in load("me.md", page)] == [
        ("tags: a", None),
        ("I moved\nto Porto.", "Me"),
        ("Tea\n  - green", "Me > Food"),
        ("Figs", "Me > Food"),
        ("```\n# no heading\n\nx = 1\n```", "Code"),
        ("[home]: /index", "Code"),
        ("## Call Ana", "Code"),
    ]


@pytest.mark.parametrize(
    ("content", "memories"),
    [("One.\r\nTwo.  \r\n\r\n", ["One.", "Two."]), ("A\nb.\n \nC.", ["A\nb.", "C."])],
)
def test_text(load, content, memories):
    assert [record.text for record in load("a.txt", content)] == memories


def test_another_encoding_is_read_when_it_is_named(load):
    assert load("a.txt", "Café".encode("cp1252"), encoding="cp1252")[0].text == "Café"


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("a.jsonl", '{"text": "A"}\n\n{"text": "B",}\n', "line 3, column 1[34]: This is not JSON"),
        ("a.jsonl", '{"text": "A"}\n{"text": "B\n{"text": "C"}', "line 2.*not JSON"),
        ("a.jsonl", '{"text": "A"}\n{"title": "B"}', "line 2: It has no text"),
        ("a.jsonl", '{"text": "A"}\n7', "line 2: Expected a memory"),
        ("a.jsonl", '{"text": "A", "scores": [NaN]}', "line 1: metadata is not JSON"),
        ("a.json", {"results": [{"memory": "A"}, {"memory": 5}]}, "line 6, item 2: Its text"),
        ("a.json", "[" * 100_000, "line 1"),
        ("a.json", "[" * 600 + "]" * 600, "no memories"),
        ("a.json", "", "no memories"),
        ("a.csv", 'text,at\n"Two\nlines",2024-01-01\nB,01/02/2024', "line 4: .*--day-first"),
        ("a.csv", "text,at\nA,45123", "line 2: '45123' is not a time"),
        ("a.csv", "text,at\nA,May 8", "line 2: 'May 8' is not a time"),
        ("a.csv", "text,at\nA,8 May 2024 10:00 CST", "is not a time"),
        ("a.csv", "text,topic\nTea, with milk,food", "line 2: It has 3 cells"),
        ("a.csv", 'text\n"Never closed\nB', "line 2: This is not CSV"),
        ("a.csv", "text,topic\n,food", "line 2: It has no text"),
        ("a.csv", "title,kind\nTea,note\nFigs,fact", "No header"),
        ("a.csv", "text,text\nA,B", "same name"),
        ("a.txt", "Café".encode("cp1252"), "not UTF-8.*--encoding"),
        ("a.txt", "Café".encode("utf-16"), "not UTF-8.*--encoding"),
        ("a.pdf", "%PDF", "format is unknown"),
    ],
    ids=lambda value: f"{value!r:.30}",
)
def test_what_cannot_be_read_is_named(load, name, content, complaint):
    with pytest.raises(InputError, match=complaint):
        load(name, content)


_NAMES = st.sampled_from("text role content at id user metadata messages time date".split())  # noqa: SIM905
_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=12),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_NAMES, inner),
    max_leaves=8,
)
_PIECES = st.sampled_from([*'\n\0",;#-|>`: a1', "text", "at", "---\n", "1.", "\n\n"])


@given(_JSON, st.lists(_PIECES).map("".join), st.sampled_from(["csv", "md", "txt", "json"]))
def test_any_file_is_imported_or_refused_clearly(load, document, text, ending):
    for name, content in (("a.json", json.dumps(document, indent=1)), (f"a.{ending}", text)):
        try:
            assert load(name, content)
        except InputError as error:
            assert str(error).startswith(f"{name}: ")
