import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from slm_core import Memory
from slm_core.cli import main
from tests.llm_server import serving
from tests.upkeep.stores import Hashed

PROGRAM = [sys.executable, "-m", "slm_core"]
READING = {
    "recall": ["query"],
    "ask": ["question"],
    "forget": ["id"],
    "erase": ["--scope", "a", "--yes"],
    "backup": ["copy.db"],
    **{name: [] for name in ("list", "conflicts", "profile", "report", "export", "stats")},
    **{name: [] for name in ("maintain", "check", "rebuild", "compact")},
}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def slm(*arguments, status=0, input=None):
    result = CliRunner().invoke(main, arguments, input=input, catch_exceptions=False, color=True)
    assert result.exit_code == status, result.output
    return result


def as_json(*arguments, **options):
    return json.loads(slm(*arguments, "--json", **options).stdout)


@pytest.fixture
def store(location):
    slm("add", location, "I live in Lisbon.", "--id", "old", "--at", "2023-01-01", "-s", "ana")
    slm("add", location, "I moved to Porto.", "--id", "new", "--at", "2024-01-01", "-s", "ana")
    slm("add", location, "I like figs.", "--metadata", '{"topic": "food"}', "-s", "bo")
    return location


def test_recall_and_list(store):
    found = slm("recall", store, "Where do I live?", "-s", "ana", "--explain").stdout
    assert found.index("Porto") < found.index("superseded by new") < found.index("Lisbon")
    assert "signals: " in found
    (hit,) = as_json("recall", store, "fruit", "-s", "bo", "--where", '{"topic": "food"}')
    assert (hit["text"], hit["explanation"]["via"]) == ("I like figs.", "fusion")
    listed = as_json("list", store, "-s", "ana")
    assert [(each["id"], each["superseded_by"]) for each in listed] == [
        ("old", "new"),
        ("new", None),
    ]
    assert "--offset 1" in slm("list", store, "-s", "ana", "--limit", "1").stderr
    assert "'ana', 'bo'" in slm("list", store).stderr


def test_ask_conflicts_and_profile(store):
    answer = as_json("ask", store, "Where do I live?", "-s", "ana")
    assert ("Porto" in answer["text"], answer["sources"][0]["id"]) == (True, "new")
    assert slm("ask", store, "Who won the cup?").stdout == "I don't know.\n"
    assert as_json("conflicts", store, "-s", "ana")[0]["ids"] == ["old", "new"]
    assert re.search("Lisbon.*Porto", slm("conflicts", store, "-s", "ana").stdout, re.DOTALL)
    assert as_json("profile", store, "-s", "ana")["facts"][0]["claim"]["value"] == "Porto"
    assert re.search("Porto.*Earlier.*Lisbon", slm("profile", store, "-s", "ana").stdout, re.DOTALL)


def test_ask_can_use_a_language_model(store, monkeypatch):
    with serving() as server:
        monkeypatch.setenv("OLLAMA_HOST", server.url)
        server.reply = "By the Douro."
        asked = slm("ask", store, "Where do I live?", "-s", "ana", "--ollama", "tiny")
    assert asked.stdout.startswith("By the Douro.")


def test_forget(store):
    assert "1 id is not in 'ana'" in slm("forget", store, "old", "x", "-s", "ana", status=2).stderr
    by_topic = ("forget", store, "-s", "bo", "--where", '{"topic": "food"}')
    slm(*by_topic, input="n\n", status=1)
    slm("forget", store, "-s", "bo", "--where", "{}", "--yes", status=2)
    slm("forget", store, "-s", "bo", status=2)
    assert as_json("stats", store)["scopes"] == {"ana": 1, "bo": 1}
    assert as_json(*by_topic, "--yes") == {"forgotten": 1}


def test_erase_needs_a_scope_and_a_confirmation(store):
    slm("erase", store, "--yes", status=2)
    slm("erase", store, "-s", "ana", input="", status=1)
    assert "2 memories" in slm("erase", store, "-s", "ana", input="n\n", status=1).stderr
    assert as_json("stats", store)["memories"] == 3
    slm("erase", store, "-s", "ana", input="y\n")
    assert as_json("stats", store)["scopes"] == {"bo": 1}
    assert as_json("erase", store, "-s", "bo", "--yes")["erased"] == 1


def test_upkeep(store):
    assert "ana 2, bo 1" in slm("stats", store).stdout
    assert as_json("maintain", store).keys() == {"ana", "bo"}
    assert as_json("rebuild", store) == {"rebuilt": 3}
    assert "Saved" in slm("compact", store).stdout
    assert as_json("check", store) == {"ok": True, "problems": []}
    assert as_json("report", store, "-s", "ana") == {"memories": 2, "file": "report.html"}


def test_a_store_moves_through_a_file_or_a_pipe(store):
    exported = slm("export", store).stdout
    assert as_json("import", "piped.db", "-", input=exported)["scopes"] == ["ana", "bo"]
    slm("backup", "piped.db", "copy.db")
    slm("export", "copy.db", "all.jsonl")
    assert Path("all.jsonl").read_text() == exported
    assert "Already there: 3" in slm("import", store, "all.jsonl").stdout


def test_dates_in_doubt_are_settled_by_an_option():
    Path("a.csv").write_text("text,date\nTea.,01/02/2024")
    assert "a.csv: line 2" in slm("import", "m.db", "a.csv", status=2).stderr
    slm("import", "m.db", "a.csv", "--month-first", "--timezone", "Asia/Tokyo")
    assert as_json("list", "m.db")[0]["at"] == "2024-01-01T15:00:00+00:00"


def test_check_exits_with_1_on_damage():
    slm("add", "m.db", "I like figs.")
    Path("m.db").write_bytes(Path("m.db").read_bytes().replace(b"like figs", b"hate tofu"))
    assert "do not match its text" in slm("check", "m.db", status=1).stdout


def test_a_store_of_another_embedder_can_be_read_and_moved(location):
    with Memory(location, embedder=Hashed()) as memory:
        memory.add("I like figs.")
    assert "figs" in slm("list", location).stdout
    assert "embedder, hashed" in slm("recall", location, "fruit", status=1).stderr
    slm("check", location, "--quick")
    slm("rebuild", location, "--to", "default")
    assert "figs" in slm("recall", location, "fruit").stdout


@pytest.mark.parametrize("command", READING)
def test_a_mistyped_path_is_an_error_and_creates_nothing(command):
    assert "no store" in slm(command, "typo.db", *READING[command], status=1).stderr
    assert list(Path().iterdir()) == []


def test_stored_text_cannot_drive_the_terminal():
    odd = "\x1b[2J\x9b1m\x07\r\u202e\ud800"
    slm("add", "m.db", f"I live in Oslo{odd}.\nforged", "--id", odd, "--speaker", odd, "-s", odd)
    for command in (["list"], ["list", "--json"], ["recall", "Oslo"], ["stats"], ["export"]):
        output = slm(command[0], "m.db", *command[1:], "-s", odd).output
        assert output.replace("\n", "").isprintable()
        assert "\nforged" not in output
    assert r"Oslo\x1b[2J\x9b1m\x07\r\u202e\ud800." in slm("list", "m.db", "-s", odd).stdout
    assert as_json("list", "m.db", "-s", odd)[0]["id"] == odd


@pytest.mark.parametrize(
    "arguments",
    [
        ["URL"],
        ["list", "m.db", "URL"],
        ["list", "m.db", "--limit", "URL"],
        ["list", "m.db", "--timezone", "URL"],
        ["import", "m.db", "URL"],
        ["export", "m.db", "URL"],
        ["backup", "m.db", "URL"],
        ["stats", "URL"],
    ],
)
def test_a_password_is_never_printed(arguments, tmp_path):
    slm("add", "m.db", "Hello.")
    url = f"postgresql://ana:hunter2@/db?host={tmp_path}"  # a folder where no server listens
    result = CliRunner().invoke(main, [url if each == "URL" else each for each in arguments])
    assert result.stderr.startswith("Error: ")
    assert "hunter2" not in result.output


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", *PROGRAM[1:], "--help"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(name in run.stdout for name in [*READING, "add", "import"])
    assert not re.search(r"\b(numpy|apsw|tqdm)\b", run.stderr)


def test_ctrl_c_ends_an_import_with_130_and_no_change():
    # A run in the background ignores Ctrl-C, and its children would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    slm("add", "m.db", "Kept.")
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*PROGRAM, "import", "m.db", "-"], **pipes) as process:
        process.stdin.write('{"text": "New."}\n' * 6_000)  # more than a pipe holds: it is reading
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read().strip()) == (130, "Error: Interrupted.")
    assert as_json("stats", "m.db")["memories"] == 1


def test_every_command_and_option_is_documented():
    manual = (Path(__file__).parents[2] / "docs" / "cli.md").read_text(encoding="utf-8")
    for name, command in main.commands.items():
        options = [param.opts[0] for param in command.params if param.opts[0].startswith("-")]
        assert [each for each in (name, *options) if f"`{each}" not in manual] == []
