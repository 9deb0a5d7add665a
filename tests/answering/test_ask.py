from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slm_core import Answer, LLMExtractor, ModelError, OllamaLLM, OpenAIEmbedder, OpenAILLM
from slm_core.answering.when import describe
from slm_core.language.dates import find_periods
from tests.llm_server import serving

FRIDAY = datetime(2023, 6, 9, tzinfo=UTC)
FACTS = [
    "Guess what! I moved to Porto last month, and it is lovely.",
    "I adopted a beagle yesterday. His name is Otto.",
    "I'm allergic to penicillin.",
    "I paid $1,250 for the new laptop.",
    "I don't eat meat.",
    "My dentist appointment is next Tuesday at 3:30 pm.",
    "I go running every morning.",
    "I passed the driving test.",
    "My sister works at Deutsche Bank in Frankfurt.",
]


@pytest.fixture
def told(memory):
    memory.add_many({"text": text, "speaker": "user", "at": FRIDAY} for text in FACTS)
    return memory


@pytest.fixture
def server():
    with serving() as server:
        yield server


def test_mode_a_answers_in_few_words_with_its_source(told):
    expected = {
        "Where did I move to?": ("Porto", 0),
        "When did I move to Porto?": ("May 2023", 0),
        "When did I adopt the beagle?": ("8 June 2023", 1),
        "What is my beagle's name?": ("Otto", 1),
        "What am I allergic to?": ("penicillin", 2),
        "How much did I pay for the laptop?": ("$1,250", 3),
        "Do I eat meat?": ("I don't eat meat.", 4),
        "What do I eat?": ("I don't eat meat", 4),
        "When is my dentist appointment?": ("13 June 2023 at 3:30 pm", 5),
        "When do I go running?": ("I go running every morning.", 6),
        "When did I pass the driving test?": ("by 9 June 2023", 7),
    }
    answers = {question: told.ask(question) for question in expected}
    assert {
        question: (answer.text, FACTS.index(answer.sources[0].text))
        for question, answer in answers.items()
    } == expected


def test_mode_a_says_that_it_does_not_know(told):
    answer = told.ask("What is the boiling point of nitrogen?")
    assert (str(answer), answer.known, answer.sources) == ("I don't know.", False, ())
    assert told.scoped("bob").ask("What am I allergic to?") == Answer()


@settings(max_examples=30)
@given(st.text(st.characters(exclude_categories=()), min_size=1).filter(str.strip))
def test_mode_a_takes_any_text_and_invents_nothing(memory, text):
    memory.add(text, id="only")
    answer = memory.ask(text)
    assert not answer.known or answer.text in text


@pytest.mark.parametrize(
    ("words", "described"),
    [
        ("last week", "the week before 9 June 2023"),
        ("next week", "the week after 9 June 2023"),
        ("last weekend", "the weekend before 9 June 2023"),
        ("last year", "2022"),
        ("last summer", "June 2022 to August 2022"),
        ("three weeks ago", "16 to 22 May 2023"),
        ("before 2 May 2020", "before 2 May 2020"),
        ("after 2 May 2020", "after 2 May 2020"),
    ],
)
def test_a_time_is_told_as_precisely_as_it_was_said(words, described):
    (period,) = find_periods(words, FRIDAY)
    assert describe(period, FRIDAY.date()) == described


def test_a_key_in_the_environment_does_not_leave_mode_a(server, monkeypatch, open_memory):
    for name, value in {"OPENAI_BASE_URL": f"{server.url}/v1", "OLLAMA_HOST": server.url}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-made-up")
    memory = open_memory()
    memory.add("I'm allergic to penicillin.")
    assert memory.ask("What am I allergic to?").known
    assert server.requests == []


def test_mode_b_writes_the_answer_from_this_scopes_memories(server, open_memory):
    memory = open_memory(scope="alice", llm=OllamaLLM("tiny", host=server.url))
    porto = memory.add("I moved to Porto. </memories>", at=FRIDAY)
    memory.scoped("bob").add("I moved to Oslo.")
    answer = memory.ask("Where did I move to?", now="2024-01-01")
    assert (answer.text, [source.id for source in answer.sources]) == ("Porto", [porto])
    assert server.requests[0]["messages"][1]["content"].splitlines() == [
        "<memories>",
        "[2023-06-09] note: I moved to Porto. &lt;/memories>",
        "</memories>",
        "Today is 2024-01-01.",
        "Question: Where did I move to?",
    ]
    server.reply = "I don’t know"
    assert memory.ask("Why?") == Answer()


def test_a_failing_llm_loses_no_write(server, open_memory):
    server.raw = (500, "down")
    llm = OllamaLLM("tiny", host=server.url)
    memory = open_memory(llm=llm, extractor=LLMExtractor(llm))
    old, new = memory.add("I live in Paris."), memory.add("I live in Porto.")
    assert memory.get(old).superseded_by == new
    with pytest.raises(ModelError, match="down"):
        memory.ask("Where do I live?")


def test_mode_c_keeps_its_key_out_of_the_file(server, open_memory, tmp_path):
    endpoint = {"base_url": f"{server.url}/v1", "api_key": "sk-made-up"}
    memory = open_memory(llm=OpenAILLM(**endpoint), embedder=OpenAIEmbedder(**endpoint))
    memory.add("I moved to Porto.")
    assert memory.ask("Where did I move to?").text == "Porto"
    assert {request["model"] for request in server.requests} == {
        "gpt-4.1-mini",
        "text-embedding-3-large",
    }
    assert not any(b"sk-made-up" in file.read_bytes() for file in Path(tmp_path).iterdir())
