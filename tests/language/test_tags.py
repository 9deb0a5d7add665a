import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slm_core.language.tags import Appraisal, appraise, asks_about_plans, is_filler


def test_a_plain_fact_is_neutral():
    assert appraise("The router is in the hall cupboard.") == Appraisal((), 0.5)


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("I am thrilled, we won!", ("positive",)),
        ("My dog died and I am devastated.", ("negative",)),
        ("I think tabs are the way to indent.", ("opinion",)),
    ],
)
def test_emotion_and_opinion_raise_importance(text, tags):
    appraisal = appraise(text)
    assert appraisal.tags == tags
    assert appraisal.importance > 0.5


@pytest.mark.parametrize(
    ("text", "is_plan"),
    [
        ("The report is due on Friday.", True),
        ("I’m going to repaint the kitchen.", True),
        ("Dentist next Tuesday at 9", True),
        ("Can you remind me to call Ana?", True),
        ("Any plans for tomorrow? I will be in Porto.", True),
        ("Are you free tomorrow?", False),
        ("The train was late due to snow.", False),
        ("We left the next week.", False),
    ],
)
def test_plans_and_deadlines_are_tagged(text, is_plan):
    assert ("plan" in appraise(text).tags) is is_plan


@pytest.mark.parametrize(
    "text",
    [
        "ok, thanks",
        "Hi there!",
        "Thank you so much 🙏",
        "Good morning!",
        "No problem.",
        "👍",
        "yes",
    ],
)
def test_pleasantries_are_filler(text):
    assert is_filler(text)


@pytest.mark.parametrize(
    "text",
    ["ok, 5", "Thanks, Ana", "好的", "sí", "I'm vegan", "No nuts", "Not ok", "🥜", "A", "C++"],
)
def test_content_is_never_filler(text):
    assert not is_filler(text)


def test_questions_about_plans():
    assert asks_about_plans("What is coming up next week?")
    assert asks_about_plans("any deadlines?")
    assert not asks_about_plans("Which phone plan do I have?")
    assert not asks_about_plans("Was the delay due to snow?")


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text(st.characters(exclude_categories=())) | st.just("I love it!!! " * 500))
def test_importance_stays_below_what_pins_a_memory(text):
    assert 0.5 <= appraise(text).importance < 0.8
