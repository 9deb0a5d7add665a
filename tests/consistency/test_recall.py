import pytest

from slm_core import Settings

CHATTER = [
    "The weather was lovely at the coast.",
    "Where do the neighbours keep their bins?",
    "People who live by the sea eat more fish.",
    "Which city has the best museums?",
    "A good manager listens more than they talk.",
    "The company picnic is always chaos.",
    "Every country has a capital city.",
    "The novel is about an author who never finishes a book.",
]


def ids(memory, query, k=5, **options):
    return [hit.id for hit in memory.recall(query, k, **options)]


@pytest.fixture
def moved(memory):
    memory.add_many({"text": text, "at": "2020-01-01"} for text in CHATTER)
    memory.add("I live in Lisbon and I'm allergic to penicillin.", id="lisbon", at="2021-03-01")
    memory.add("Relocated to Porto!", id="porto", at="2023-03-01")
    memory.add("We've just moved to Oslo.", id="oslo", at="2025-03-01")
    return memory


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("Where do I live?", "oslo"),
        ("Do I live in Lisbon?", "oslo"),
        ("What am I allergic to?", "lisbon"),
        ("Is any antibiotic unsafe for me?", "lisbon"),
        ("Where did I live previously?", "porto"),
        ("Tell my former boss where I live.", "oslo"),
        ("Where did I live before Porto?", "lisbon"),
        ("Where did I originally live?", "lisbon"),
        ("Where did I live in 2022?", "lisbon"),
        ("Where did I live in 2024?", "porto"),
    ],
)
def test_the_version_asked_for_ranks_first(moved, query, first):
    assert ids(moved, query)[0] == first


def test_the_stale_one_is_still_found_and_marked(moved):
    hits = {hit.id: hit for hit in moved.recall("Where do I live?")}
    assert (hits["lisbon"].superseded_by, hits["oslo"].superseded_by) == ("porto", None)


def test_as_of_knows_nothing_said_later(moved):
    first, *rest = moved.recall("Where do I live?", as_of="2024-01-01")
    assert (first.id, first.superseded_by) == ("porto", None)
    assert "oslo" not in [hit.id for hit in rest]


def test_a_successor_outside_the_filter_is_not_returned(memory):
    memory.add("I live in Lisbon.", id="old", metadata={"shared": True})
    memory.add("I moved to Porto.")
    assert ids(memory, "Where do I live?", where={"shared": True}) == ["old"]


def test_a_successor_is_found_though_it_shares_nothing_with_the_query(memory):
    memory.add_many({"text": f"Paint shade {n} suits a hallway."} for n in range(150))
    memory.add("The hallway paint shade should be teal.", id="old")
    memory.add("Scrap that, go with ochre.", id="new")
    memory.supersede("old", "new")
    assert ids(memory, "Should the hallway paint shade be teal?")[0] == "new"


def test_rulings_in_a_circle_do_not_hang_recall(memory):
    memory.add_many({"text": f"Option {id}.", "id": id} for id in "abc")
    for old, new in ("ab", "bc", "ca"):
        memory.supersede(old, new)
    assert sorted(ids(memory, "Which option?")) == ["a", "b", "c"]


def test_the_newer_of_two_like_statements_leads_without_a_mark(memory):
    memory.add("Just set a high score in Tetris: 900 points", id="old", at="2024-01-01")
    memory.add(
        "Ha, 1200 points in Tetris, what a high score. Pizza next", id="new", at="2024-05-01"
    )
    hits = memory.recall("What is my high score in Tetris?")
    assert [(hit.id, hit.superseded_by) for hit in hits] == [("new", None), ("old", None)]


def test_a_question_on_what_is_current_gets_the_newer_about_anyone(memory):
    memory.add("Ivo's current project: a model railway", id="old", at="2024-01-01")
    memory.add("Ivo showed me a kite, another project of his", id="new", at="2024-05-01")
    assert memory.recall("What is Ivo's current project?")[0].id == "new"


@pytest.mark.parametrize(
    ("earlier", "later", "question", "first"),
    [
        ("The repo is private.", "We made the repo public.", "Who can see the repo?", "later"),
        ("Dad is in hospital.", "Dad is back home.", "Where is Dad?", "later"),
        ("I live in Leeds.", "My brother lives in York.", "Where do I live?", "earlier"),
        ("My manager is Colin.", "Bea's manager is Ingrid.", "Who is my manager?", "earlier"),
        ("My rent is 800.", "If my rent were 900, what then?", "What is my rent?", "earlier"),
        ("Staging uses port 80.", "Production uses port 443.", "What's staging's port?", "earlier"),
    ],
)
def test_the_newer_leads_only_if_it_may_be_an_update(memory, earlier, later, question, first):
    memory.add(earlier, id="earlier", at="2024-01-01")
    memory.add(later, id="later", at="2024-05-01")
    assert memory.recall(question)[0].id == first


@pytest.fixture
def linked(memory):
    memory.add_many({"text": f"{text[:-1]}, part {n}."} for text in CHATTER for n in range(4))
    facts = {
        "author": "The author of Quillfeather is Mira Holt.",
        "stale": "Mira Holt works at Brightwave.",
        "job": "Mira Holt works at Zenko.",
        "seat": "Zenko is headquartered in Tartu.",
        "wrong": "Brightwave is headquartered in Lyon.",
        "boss": "My manager is Ivo.",
        "home": "Ivo lives in Tartu.",
    }
    memory.add_many({"id": id, "text": text} for id, text in facts.items())
    return memory


def test_a_chain_of_current_facts_reaches_the_top(linked, open_memory):
    query = "Which city is the base of the company that employs the author of Quillfeather?"
    assert set(ids(linked, query, 3)) == {"author", "job", "seat"}
    plain = open_memory(scope=linked.scope, settings=Settings(bridges=False))
    assert not {"job", "seat"} <= set(ids(plain, query, 3))


def test_a_short_question_takes_the_step_that_it_names(linked):
    assert {"boss", "home"} <= set(ids(linked, "Where does my manager live?", 3))


def test_the_facts_that_join_two_entities_reach_the_top(linked):
    found = ids(linked, "How is Ivo connected to Quillfeather?")
    assert {"author", "job", "seat", "home"} <= set(found)


@pytest.mark.parametrize(
    ("asked", "own_words"),
    [
        ("Where does the user live?", "Where do I live?"),
        ("Is the user allergic to anything?", "am I allergic to anything?"),
        ("What is the user's city?", "What is my city?"),
        ("user allergies", "my allergies"),
    ],
)
def test_an_agent_may_ask_about_the_user(moved, asked, own_words):
    hits, own = (moved.recall(query, 3) for query in (asked, own_words))
    assert [hit.id for hit in hits] == [hit.id for hit in own]
    assert [hit.score for hit in hits] == pytest.approx([hit.score for hit in own])


def test_the_user_table_is_no_person(memory):
    memory.add("My table is made of oak.")
    table = memory.add("Accounts are kept in the user table.")
    assert ids(memory, "What is in the user table?")[0] == table
