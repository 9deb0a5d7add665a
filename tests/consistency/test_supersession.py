import random
from datetime import datetime

import pytest

from slm_core import Claim, InputError, NotFoundError
from tests.consistency.orders import by_detours

LISBON, PORTO = "I live in Lisbon.", "I moved to Porto."


def stale(memory, id):
    record = memory.get(id)
    return [(record.text[slice(*mark.span)], mark.by) for mark in record.superseded]


@pytest.mark.parametrize(
    ("earlier", "later", "supersedes"),
    [
        (LISBON, PORTO, True),
        (LISBON, "I moved to Porto for the weather.", True),
        ("I'm vegetarian.", "I'm not vegetarian anymore.", True),
        ("Our budget for the kitchen is $18,000.", "We raised the kitchen budget to 24k.", True),
        ("Standup is at 9:30.", "standup moved to 10:15", True),
        ("I use Vim.", "I switched from Vim to Zed.", True),
        ("I smoke.", "I quit smoking in May.", True),
        ("I have two cats.", "I have 3 cats.", True),
        ("My sister Ann lives in Leeds.", "My sister moved to York.", True),
        ("Acme was founded by Ada.", "Acme was founded by Grace.", True),
        ("I prefer dark mode.", "I prefer light mode now.", True),
        ("I'm on the basic plan.", "I upgraded to the premium plan.", True),
        ("I prefer tea over coffee.", "I prefer coffee to tea.", True),
        ("Please reply in English.", "Reply in Spanish from now on.", True),
        ("My dentist is Dr. Okafor.", "I have a new dentist, Dr. Roy.", True),
        ("My manager is Helen.", "I report to Tobias.", True),
        ("My car is a Corolla.", "I sold my car.", True),
        ("My rent is 950 a month.", "The landlord put the rent up to 1,080.", True),
        ("The project deadline is March 14.", "The deadline was extended to April 2.", True),
        ("I have a cat named Milo.", "Milo passed away.", True),
        ("I bank with Barclays.", "I closed my Barclays account.", True),
        ("The budget meeting is at 2.", "The meeting is at 3.", False),
        ("Marta is my sister.", "Julia is my sister.", False),
        ("My dog is Rex.", "I have a new dog, Fido.", False),
        ("I drive a Tesla.", "My Tesla died.", False),
        ("I'm dating Tom.", "I dropped Tom at the station.", False),
        ("Please reply in English.", "Reply in French.", False),
        ("I prefer short answers.", "I prefer direct answers.", False),
        ("I work at Acme.", "I retired to my room.", False),
        ("I have a remote job.", "I adjusted to the demanding job.", False),
        ("Acme was founded by Ada.", "Acme was founded in Leeds.", False),
        (LISBON, "My sister moved to Porto.", False),
        (LISBON, "I moved to Porto in 2009.", False),
        (LISBON, "We moved to Slack.", False),
        (LISBON, "I live in Portugal.", False),
        ("I live in New York.", "I live in NYC.", False),
        ("My rent is 1,800 euros.", "My rent is €1.8k a month.", False),
        ("My class is at 7pm.", "My class is at 19:00.", False),
        ("I like tea.", "I like coffee now.", False),
        ("I don't like fish.", "I like fishing.", False),
        ("I drink coffee.", "I don't drink coffee after 3pm.", False),
        ("I wake up at 6am.", "I wake up at 10am on weekends.", False),
        ("I work at Acme.", "I work with Sarah.", False),
    ],
)
def test_pairs(memory, earlier, later, supersedes):
    old, new = memory.add(earlier), memory.add(later)
    assert memory.get(old).superseded_by == (new if supersedes else None)
    assert memory.get(new).superseded_by is None


def test_only_the_stale_clause_is_marked(memory):
    old = memory.add("I live in Lisbon and I'm allergic to penicillin.")
    new = memory.add(PORTO)
    assert stale(memory, old) == [("I live in Lisbon", new)]


def test_news_replaces_a_sole_value_but_not_one_of_several(memory):
    memory.add("I study biology.", id="sole")
    memory.add("I study geology now.", id="news")
    memory.add_many({"text": f"I use {tool}.", "id": tool} for tool in ("Git", "Vim"))
    memory.add("I use Docker now.")
    assert [conflict.ids for conflict in memory.conflicts()] == [("sole", "news")]


def test_news_of_my_deadline_is_not_about_someone_elses(memory):
    memory.add("My project deadline is March 14.", speaker="Ann")
    memory.add("My deadline moved to April 2.", speaker="Ben")
    assert memory.conflicts() == []


def test_speakers_scopes_and_collections_keep_apart(memory):
    memory.add(LISBON, speaker="Ann", id="ann")
    memory.add(LISBON, id="user")
    memory.add(PORTO, speaker="Ben")
    memory.scoped("other").add(PORTO)
    memory.in_collection("documents").add(PORTO)
    assert memory.conflicts() == []
    new = memory.add("Ann moved to Oslo.")
    assert [conflict.ids for conflict in memory.conflicts()] == [("ann", new)]


def test_going_back_ends_on_the_first_value_and_forgetting_restores(memory):
    a, b, again = (memory.add(text) for text in (LISBON, PORTO, "I moved back to Lisbon."))
    assert [memory.get(id).superseded_by for id in (a, b, again)] == [b, again, None]
    memory.forget(b)
    assert [memory.get(id).superseded_by for id in (a, again)] == [None, None]


def test_replacing_a_memory_withdraws_its_claims(memory):
    old = memory.add(LISBON)
    memory.add(PORTO, id="new")
    memory.add("I moved the sofa.", id="new")
    assert memory.get(old).superseded_by is None


def test_an_assistant_never_supersedes_and_its_echo_goes_stale(memory):
    source = memory.add(LISBON, speaker="user")
    memory.add("You live in Madrid.", speaker="assistant")
    assert memory.get(source).superseded_by is None
    plain = memory.add("Noted! You live in Lisbon.", speaker="assistant")
    loose = memory.add("Good question. Home is Lisbon.", speaker="assistant", echo_of=[source])
    new = memory.add(PORTO, speaker="user")
    late = memory.add("You live in Lisbon.", speaker="assistant")
    assert stale(memory, plain) == stale(memory, late) == [("You live in Lisbon", new)]
    assert stale(memory, loose) == [("Home is Lisbon.", new)]
    memory.forget(new)
    assert stale(memory, plain) == stale(memory, loose) == stale(memory, late) == []


def test_a_restored_memory_stands_until_something_newer(memory):
    old = memory.add(LISBON)
    memory.add_many([{"text": PORTO}, {"text": "I live in Porto."}])
    memory.restore(old)
    assert memory.get(old).superseded_by is None
    assert memory.get(old).superseded_by != (newer := memory.add("I moved to Oslo."))
    assert memory.get(old).superseded_by == newer


def test_a_declared_supersession_can_be_undone_or_forgotten(memory):
    old, new = memory.add("Blue it is."), memory.add("Let's paint it green.")
    memory.supersede(old, new)
    assert stale(memory, old) == [("Blue it is.", new)]
    memory.restore(old)
    assert stale(memory, old) == []
    memory.supersede(old, new)
    memory.forget(new)
    assert stale(memory, old) == []


def test_a_ruling_can_reverse_the_rules(memory):
    old, new = memory.add(LISBON), memory.add(PORTO)
    memory.supersede(new, old)
    assert [memory.get(id).superseded_by for id in (old, new)] == [None, old]


def test_bad_rulings_are_refused(memory):
    id = memory.add(LISBON)
    with pytest.raises(InputError, match="itself"):
        memory.supersede(id, id)
    with pytest.raises(NotFoundError):
        memory.supersede(id, "absent")
    with pytest.raises(InputError, match="collection"):
        memory.in_collection("documents").restore(id)


def test_callers_claims_stand_in_for_the_rules(memory):
    old = memory.add("Ich wohne in Köln.", claims=[Claim("I", "home", "Köln")])
    memory.add("I live in Bonn.", claims=[])
    assert memory.get(old).superseded_by is None
    assert memory.get(old).superseded_by != (new := memory.add(PORTO))
    assert memory.get(old).superseded_by == new


def test_claims_about_different_times_do_not_conflict(memory):
    past = Claim(
        "I", "home", "Rome", valid_from=datetime(2023, 1, 1), valid_until=datetime(2024, 1, 1)
    )
    memory.add(LISBON, at="2024-05-01")
    memory.add("A year in Rome.", claims=[past], at="2024-06-01")
    assert memory.conflicts() == []


@pytest.mark.parametrize("claims", [["home"], "home", [Claim("I", "home", "x", span=(0, 99))]])
def test_bad_claims_store_nothing(memory, claims):
    with pytest.raises(InputError):
        memory.add(LISBON, claims=claims)
    assert memory.count() == 0


def test_another_extractor(open_memory):
    class Pairs:
        def extract(self, text, *, speaker, at):
            return [Claim("config", *text.split("="))]

    memory = open_memory(extractor=Pairs())
    old, _, new = (memory.add(text) for text in ("port=80", "host=a", "port=81"))
    assert [conflict.ids for conflict in memory.conflicts()] == [(old, new)]


def history(seed):
    chance = random.Random(seed)
    frames = ["I live in {}.", "I don't live in {}.", "I work at {} and I live in Rome."]
    frames += ["I use {}.", "I use {} now.", "You live in {}."]
    items = []
    for day in range(1, 21):
        text = chance.choice(frames).format(chance.choice(["Rome", "Oslo", "Lima"]))
        item = {"id": str(day), "text": text, "at": datetime(2024, 1, day)}
        if text.startswith("You"):
            item |= {"speaker": "assistant", "echo_of": [str(chance.randint(1, day))]}
        items.append(item)
    return chance, items


def marks(memory, items):
    return [memory.get(item["id"]).superseded for item in items]


@pytest.mark.parametrize("seed", range(5))
def test_marks_depend_only_on_what_is_stored(memory, seed):
    chance, items = history(seed)
    kept = [item for item in items if chance.random() < 0.7]
    memory.add_many(kept)
    other = by_detours(memory, chance, items, kept)
    assert any(marks(memory, kept))
    assert marks(other, kept) == marks(memory, kept)


def test_a_long_history_survives_backdating_and_forgetting(memory):
    def weigh(day):
        memory.add(f"I weigh {50 + day} kg.", id=str(day), at=datetime(2024, 1, day))

    for day in (*range(1, 10), *range(11, 26), 10):
        weigh(day)
    memory.forget("20")
    weigh(26)
    days = [str(day) for day in range(1, 27) if day != 20]
    assert [memory.get(day).superseded_by for day in days] == [*days[1:], None]


def test_marks_rulings_and_callers_claims_outlast_a_rebuild(memory):
    _, items = history(0)
    items.append({"id": "given", "text": "Köln!", "claims": [Claim("I", "home", "Köln")]})
    memory.add_many(items)
    memory.restore(memory.conflicts()[0].ids[0])
    memory.supersede("20", "3")
    before = marks(memory, items)
    memory.rebuild()
    assert marks(memory, items) == before
