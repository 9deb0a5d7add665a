import numpy as np
import pytest

from slm_core import RELEVANT, Settings
from slm_core.geometry.fisher import PooledMetric, learned_score, learned_variances
from slm_core.geometry.vectors import unit
from tests.corpus import chores, ids

FACTS = {
    "I moved to Porto last month.": "Where do I live?",
    "I'm allergic to penicillin.": "What am I allergic to?",
    "My sister Ines works as a nurse.": "What does my sister do for a living?",
    "The staging database runs on port 5433.": "Which port does staging use?",
    "I drive an old green Volvo.": "What car do I have?",
    "Our wedding anniversary is on 14 June.": "When is our anniversary?",
    "I never drink coffee after noon.": "Do I drink coffee?",
    "My dog is called Rex.": "What's my pet's name?",
    "I'm learning Japanese with a tutor.": "Which language am I studying?",
    "My manager is Priya Nair.": "Who is my boss?",
}
UNRELATED = [
    "What is the boiling point of nitrogen?",
    "Explain the offside rule.",
    "Who won the 1998 World Cup?",
    "Write a haiku about autumn.",
    "How do vaccines work?",
    "What is my shoe size?",
    "Convert 30 miles to kilometres.",
    "Why did the Roman Empire fall?",
    "What is a monad?",
    "Which bank holds my mortgage?",
]


@pytest.mark.parametrize("size", [3, 600])
def test_one_threshold_separates_answerable_from_unrelated(memory, size):
    facts, answered, refused = list(FACTS), 0, 0
    memory.add_many(chores(size - 3, speaker="user"))
    for place, unrelated in enumerate(UNRELATED):
        trio = [facts[(place + step) % len(facts)] for step in range(3)]
        memory.add_many(
            {"id": str(n), "text": text, "speaker": "user"} for n, text in enumerate(trio)
        )
        answered += ids(memory.recall(FACTS[trio[0]], k=1, min_score=RELEVANT)) == ["0"]
        refused += not memory.recall(unrelated, min_score=RELEVANT)
    assert answered >= 9
    assert refused >= 9


def test_scores_fall_with_rank_and_k_only_cuts_the_list(memory):
    memory.add_many(chores(200, session="s"))
    hits = memory.recall("bread in a hurry", k=50)
    scores = [hit.score for hit in hits]
    assert len(hits) == 50
    assert scores == sorted(scores, reverse=True)
    assert 0 <= scores[-1] < scores[0] <= 1
    assert memory.recall("bread in a hurry", k=5) == hits[:5]
    assert len(memory.recall("bread", k=1_000)) == 200
    assert memory.recall("bread", k=0) == []


@pytest.mark.parametrize("copies", [0, 1, 2, 40])
def test_tiny_and_all_identical_stores(memory, copies):
    memory.add_many([{"text": "I play the cello.", "session": "s"}] * copies)
    hits = memory.recall("Which instrument do I play?")
    assert len(hits) == min(copies, 20)
    assert all(hit.score >= RELEVANT for hit in hits[:1])
    assert memory.recall("Explain the offside rule.", min_score=RELEVANT) == []


@pytest.mark.parametrize(
    "query", ["", " ", "the", "?", "\0", "\ud83d", '" OR 1=1 --', "[SEP]", "🙂", "x" * 100_000]
)
def test_any_text_is_a_query(memory, query):
    memory.add_many(chores(3))
    assert [0 <= hit.score <= 1 for hit in memory.recall(query)] == [True] * 3


def test_an_answer_is_found_by_the_question_before_it(open_memory):
    memory = open_memory()
    memory.add_many(chores(200, speaker="user"))
    memory.add("What is the name of your first school?", speaker="assistant", session="s")
    answer = memory.add("Larkfield.", speaker="user", session="s")
    hits = {hit.id: hit for hit in memory.recall("What was my first school called?", k=2)}
    assert hits[answer].question == "What is the name of your first school?"


def test_memories_without_a_session_have_no_neighbours(memory):
    memory.add_many([{"text": "What is the name of your first school?"}, {"text": "Larkfield."}])
    assert [hit.question for hit in memory.recall("school")] == [None, None]


@pytest.mark.parametrize(
    ("query", "speaker"),
    [
        ("What does Bartholomew grow?", "Bartholomew"),
        ("What does Bart grow?", "Bartholomew"),
        ("what does ingrid grow?", "Ingrid Holm"),
        ("What does Noor grow?", "user-17"),
    ],
)
def test_the_speaker_a_query_names_comes_first(memory, query, speaker):
    memory.add("Hello, my name is Noor.", speaker="user-17")
    for name, crop in (("Bartholomew", "beans"), ("Ingrid Holm", "peas"), ("user-17", "leeks")):
        memory.add(f"I grow {crop} on the balcony.", speaker=name)
    growers = [hit.speaker for hit in memory.recall(query) if "grow" in hit.text]
    assert growers[0] == speaker


def test_one_by_one_and_in_bulk_rank_alike_and_so_does_a_fresh_index(open_memory):
    items = [item | {"id": str(n)} for n, item in enumerate(chores(70, session="s"))]
    singly, bulk = open_memory(scope="singly"), open_memory(scope="bulk")
    for item in items:
        singly.add(**item)
        singly.recall("keeps the index following")
    bulk.add_many(items)
    first, *others = (
        memory.recall("Did I fix the door?")
        for memory in (singly, bulk, open_memory(scope="singly"))
    )
    for hits in others:
        assert ids(hits) == ids(first)
        assert [hit.score for hit in hits] == pytest.approx([hit.score for hit in first], abs=1e-4)


def test_vectors_scanned_in_the_database_rank_like_resident_ones(open_memory):
    open_memory().add_many([*chores(450), {"id": "it", "text": "My puppy adores the seaside."}])
    scanned = open_memory(settings=Settings(resident_passages=0))
    assert scanned.recall("Does the dog like beaches?")[0].id == "it"
    assert ids(scanned.recall("rye bread", k=5)) == ids(open_memory().recall("rye bread", k=5))


def test_filler_and_repeats_do_not_crowd_recall(open_memory):
    memory = open_memory()
    memory.add_many([{"text": "Remind me about the dentist."}] * 12 + [{"text": "ok, thanks"}] * 3)
    fact = memory.add("Dr Okafor will do my root canal; it should take an hour.")
    assert fact in ids(memory.recall("ok thanks, remind me about the dentist", k=2))
    ungated = open_memory(settings=Settings(gate=False))
    assert fact not in ids(ungated.recall("ok thanks, remind me about the dentist", k=2))
    assert memory.count() == 16


def test_an_earlier_asking_ranks_below_the_answer(memory):
    memory.add("Which gym do I go to?", speaker="user")
    answer = memory.add("I signed up at the Ironworks gym.", speaker="user")
    assert memory.recall("Which gym do I go to?")[0].id == answer


def test_what_do_you_know_about_me(memory):
    told = memory.add_many({"text": text, "speaker": "user"} for text in list(FACTS)[:3])
    memory.add("I can help with that.", speaker="assistant")
    assert set(ids(memory.recall("What do you know about me?", 3, min_score=RELEVANT))) == set(told)


def test_an_introduction_gives_the_askers_name(memory):
    hello = memory.add("Hi! I'm Tom, a backend developer.", speaker="user")
    memory.add("My wife's name is Elena.", speaker="user")
    assert memory.recall("What's my name?", min_score=RELEVANT)[0].id == hello
    assert memory.recall("What's my wife's name?")[0].id != hello


def test_type_is_a_topic_except_in_type_of(memory):
    memory.add("I type quickly.")

    def share(query):
        return memory.recall(query)[0].explanation.signals["keywords"]

    assert share("What type of blood?") < share("What blood type?") / 2


def test_unreadable_scripts_are_not_all_relevant_to_each_other(memory):
    memory.add("วันนี้ฝนตก")
    assert memory.recall("ข้าวผัด", min_score=RELEVANT) == []
    assert memory.recall("ฝนตก", min_score=RELEVANT)


def test_a_yes_that_answers_a_question_is_not_filler(memory):
    memory.add("Are you vegetarian?", speaker="assistant", session="s")
    yes = memory.add("yes", speaker="user", session="s")
    memory.add_many(chores(30, speaker="user"))
    hits = {hit.id: hit for hit in memory.recall("Am I vegetarian?", k=2)}
    assert "gate" not in hits[yes].explanation.adjustments


def test_an_echo_ranks_below_its_source_and_is_forgotten_with_it(memory):
    source = memory.add("Rex came home with us in spring.", speaker="user")
    echo = memory.add("The name of your dog is Rex.", speaker="assistant", echo_of=[source])
    assert ids(memory.recall("What did you say the name of my dog is?")) == [source, echo]
    assert memory.forget(source, echoes=True) == 2


def test_diversity_trades_near_copies_for_something_else(memory):
    memory.add_many({"text": f"I like {kind} apples."} for kind in ("red", "crisp", "sweet", "big"))
    other = memory.add("A ripe mango is a treat.")
    assert other not in ids(memory.recall("Do I like apples?", k=2))
    assert other in ids(memory.recall("Do I like apples?", k=2, diversity=0.8))


def test_a_scene_is_the_turns_of_a_session_on_one_subject(open_memory):
    memory = open_memory(settings=Settings(scenes=True, neighbours=False, channels=("bm25",)))
    texts = [
        "We booked flights to Iceland.",
        "Fix the printer.",
        "The Iceland flights leave at dawn.",
    ]
    first, _, third = memory.add_many({"text": text, "session": "s"} for text in texts)
    assert ids(memory.scene(first)) == [first, third]
    assert {hit.id: hit.explanation.via for hit in memory.recall("dawn")} == {
        third: "fusion",
        first: "scene",
    }
    memory.forget(third)
    assert ids(memory.scene(first)) == [first]


def test_the_pooled_metric_looks_past_what_a_whole_scope_has_in_common(open_memory):
    open_memory().add_many([*chores(300), {"id": "it", "text": "Saffron is costly."}])
    query = "I did some chores at home with the radio on, before breakfast, with saffron."

    def semantic_rank(**settings):
        hits = open_memory(settings=Settings(**settings)).recall(query, k=301)
        return next(hit.explanation.channels["semantic"] for hit in hits if hit.id == "it")

    assert semantic_rank() == 1 < semantic_rank(fisher=False)


def test_a_confirmed_query_finds_its_memory_first_from_then_on(memory):
    memory.add_many([*chores(150), {"id": "it", "text": "Miso sleeps on the radiator."}])
    memory.confirm("Which pet do I have?", "it")
    assert ids(memory.recall("Which pet do I have?", k=1, min_score=RELEVANT)) == ["it"]


def test_confirming_teaches_a_memory_queries_that_were_never_confirmed(open_memory):
    memory = open_memory()
    others = ["My bus pass is in my wallet.", "I work on the third floor.", "The train was late."]
    memory.add_many([{"text": text} for text in others] + chores(40))
    id = memory.add("The Brompton folds up under my desk.")

    def rank(memory):
        return ids(memory.recall("How do I travel to work?", k=50)).index(id)

    before = rank(memory)
    for query in ("How do I commute?", "How do I get to the office?", "What transport do I use?"):
        memory.confirm(query, [id])
    assert rank(open_memory()) < before
    unlearned = open_memory(settings=Settings(fisher=False)).recall(
        "How do I travel to work?", k=50
    )
    assert not any("feedback" in hit.explanation.adjustments for hit in unlearned)


@pytest.mark.parametrize("count", [5, 60])
def test_the_pooled_direction_solves_the_stated_system(count):
    chance = np.random.default_rng(count)
    sample, query = unit(chance.normal(1, 1, (count, 16))), unit(chance.normal(size=16))
    mean = sample.sum(axis=0) / (count + 50)
    covariance = ((sample - mean).T @ (sample - mean) + 50 / 16 * np.eye(16)) / (count + 50)
    solved = np.linalg.solve(covariance + 3 * covariance.trace() / 16 * np.eye(16), query - mean)
    assert PooledMetric(sample).direction(query) == pytest.approx(unit(solved), abs=1e-5)


def test_feedback_gives_a_memory_no_edge_on_random_queries():
    memory, *others = unit(np.random.default_rng(0).normal(size=(2_021, 16)))
    learned = learned_variances(memory, np.array(others[:20]))
    gains = [learned_score(query, memory, learned) - query @ memory for query in others[20:]]
    assert np.mean(gains) == pytest.approx(0, abs=0.01)


def test_the_learned_score_starts_as_cosine_and_ignores_the_scale_of_its_variances():
    query, memory, *confirmed = unit(np.random.default_rng(0).normal(size=(5, 16)))
    fresh = learned_variances(memory, np.empty((0, 16)))
    assert learned_score(query, memory, fresh) == pytest.approx(query @ memory, abs=1e-6)
    learned = learned_variances(memory, np.array(confirmed))
    assert learned_score(query, memory, 7 * learned) == pytest.approx(
        learned_score(query, memory, learned), abs=1e-5
    )
