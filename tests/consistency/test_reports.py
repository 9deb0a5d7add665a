from slm_core import Claim


def texts(statements):
    return [statement.text for statement in statements]


def test_a_conflict_shows_both_statements_once(memory):
    memory.add("Hello. I work at Acme.")
    memory.add("I no longer work at Acme.")
    (conflict,) = memory.conflicts()
    assert conflict.kind == "superseded"
    assert texts(conflict.statements) == ["I work at Acme", "I no longer work at Acme"]


def test_a_fixed_fact_is_disputed_between_sources_and_corrected_by_its_own(memory):
    first = memory.add("Tom was born in Cork.", speaker="Ann")
    second = memory.add("Tom was born in Leeds.", speaker="Ben")
    assert [(c.kind, c.ids) for c in memory.conflicts()] == [("disputed", (first, second))]
    assert memory.get(first).superseded_by is None
    third = memory.add("Tom was born in Leeds.", speaker="Ann")
    assert [(c.kind, c.ids) for c in memory.conflicts()] == [("superseded", (first, third))]


def test_a_cycle_that_no_pair_shows(memory):
    ids = [
        memory.add("Ann is two years older than Ben."),
        memory.add("Ben is 3 years older than Cy."),
    ]
    fitting = memory.add("Cy is five years younger than Ann.")
    assert memory.conflicts() == []
    memory.forget(fitting)
    ids.append(memory.add("Cy is older than Ann."))
    (conflict,) = memory.conflicts()
    assert (conflict.kind, set(conflict.ids)) == ("cycle", set(ids))
    assert all(memory.get(id).superseded_by is None for id in ids)


def test_events_in_an_impossible_order(memory):
    memory.add("The review is three days after the demo.")
    memory.add("The launch was a week after the review.")
    memory.add("The launch is 2 days after the demo.")
    assert [(c.kind, len(c.ids)) for c in memory.conflicts()] == [("cycle", 3)]


def test_relative_claims_are_held_against_absolute_ones(memory):
    memory.add("I'm 30.", at="2020-01-01")
    memory.add("My brother is two years older than me.", at="2021-01-01")
    memory.add("My brother is 36.", at="2024-01-01", id="age")
    memory.add("The demo is on 3 March. The review is two days after the demo.")
    memory.add("The review is on 5 March.", id="date")
    assert memory.conflicts() == []
    memory.add("My brother is 27.", at="2024-01-01", id="age")
    memory.add("The review is on 9 March.", id="date")
    assert [conflict.kind for conflict in memory.conflicts()] == ["cycle", "cycle"]


def test_a_callers_relative_claims(memory):
    for one, other in ("ab", "bc", "ca"):
        claim = Claim(f"box {one}1", "weight", "", relative_to=f"box {other}1", offset=(1, 2))
        memory.add("Heavier.", claims=[claim])
    assert [conflict.kind for conflict in memory.conflicts()] == ["cycle"]


def test_a_profile_has_current_facts_with_sources_and_history(memory):
    old = memory.add("I live in Lisbon and I'm allergic to penicillin.", at="2023-01-01")
    memory.add("My sister lives in Leeds. Tom is my manager.", at="2023-02-01")
    memory.add("You live in Rome.", speaker="assistant", at="2023-03-01")
    new = memory.add("I moved to Porto.", at="2024-01-01")
    profile = memory.profile("me")
    assert texts(profile.facts) == [
        "I'm allergic to penicillin",
        "Tom is my manager",
        "I moved to Porto",
    ]
    assert [(s.claim.value, s.record.id, s.superseded_by) for s in profile.history] == [
        ("Lisbon", old, new)
    ]
    assert str(memory.profile("my sister")) == "2023-02-01: My sister lives in Leeds"
    assert texts(memory.profile("tom").facts) == ["Tom is my manager"]
    assert memory.profile("Nobody").facts == ()


def test_a_speakers_profile_joins_their_own_words_and_others(memory):
    memory.add("I work at Acme.", speaker="Ann")
    memory.add("Ann lives in Oslo.", speaker="Ben")
    assert [fact.claim.value for fact in memory.profile("Ann").facts] == ["Acme", "Oslo"]
