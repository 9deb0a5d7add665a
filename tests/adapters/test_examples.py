"""Each example runs as a user would run it, one process after another."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.adapters.helpers import PORTO, WHERE
from tests.llm_server import serving

EXAMPLES = Path(__file__).parents[2] / "examples"
RENT, WHEN_RENT = "The rent is due on the third of each month.", "When is the rent due?"


@pytest.fixture
def run(tmp_path):
    """Runs an example in a folder that holds some notes, without any API key."""
    notes = tmp_path / "notes"
    notes.mkdir()
    (notes / "flat.md").write_text(RENT)
    (notes / "car.txt").write_text("The car needs new tyres.")
    clean = {name: value for name, value in os.environ.items() if "API_KEY" not in name}

    def run_(example, *arguments, typed="", **environment):
        command = [sys.executable, EXAMPLES / f"{example}.py", *arguments]
        done = subprocess.run(
            command,
            input=typed,
            cwd=tmp_path,
            env=clean | environment,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run_


@pytest.mark.parametrize("example", ["langchain_agent", "langgraph_store"])
def test_the_next_process_recalls(run, example):
    run(example, PORTO)
    assert PORTO in run(example, WHERE)


def test_the_query_engine_keeps_its_index(run):
    run("llamaindex_query_engine", "--folder", "notes", "What does the car need?")
    shown = run("llamaindex_query_engine", WHEN_RENT)
    assert RENT in shown
    assert shown.splitlines()[-2].endswith("flat.md")


@pytest.mark.parametrize("example", ["langchain_chatbot", "llamaindex_chatbot"])
def test_a_chatbot_remembers_across_restarts(run, example):
    run(example, "--folder", "notes", typed=f"{PORTO}\n")
    shown = run(example, typed=f"{WHERE}\n{WHEN_RENT}\n\n")
    assert f"] user: {PORTO}" in shown
    assert RENT in shown


@pytest.mark.parametrize(
    ("example", "arguments"),
    [
        ("langchain_agent", ["--model", "openai:some-model"]),
        ("llamaindex_query_engine", ["--model", "ollama:some-model", "--folder", "notes"]),
    ],
)
def test_a_model_is_taken_by_name(run, example, arguments):
    with serving() as server:
        server.reply = "The model's reply"
        hosts = {"OLLAMA_HOST": server.url, "OPENAI_BASE_URL": f"{server.url}/v1"}
        hosts |= {"OPENAI_API_BASE": hosts["OPENAI_BASE_URL"], "OPENAI_API_KEY": "none"}
        assert server.reply in run(example, *arguments, WHEN_RENT, **hosts)
    assert [request["model"] for request in server.requests] == ["some-model"]
