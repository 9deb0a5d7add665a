"""The command-line options that the framework examples share."""

from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

OWN_DOCS = Path(__file__).parents[1] / "docs"


def parser(description: str | None) -> ArgumentParser:
    options = ArgumentParser(description=description)
    options.add_argument("--memory", default="memory.db", help="a file or a postgresql:// URL")
    options.add_argument("--user", default="me", help="whose memory to use")
    options.add_argument(
        "--model",
        help="such as ollama:llama3.2 or openai:gpt-4.1-mini; without one, the prompt is shown",
    )
    return options


def pages(folder: Path) -> list[Path]:
    found = sorted(path for path in folder.rglob("*") if path.suffix in (".md", ".txt"))
    if not found:
        raise SystemExit(f"There is no .md or .txt file in {folder}.")
    return found


def typed_lines() -> Iterator[str]:
    print("Type a message. An empty line ends the chat, and the next chat will remember it.")
    with suppress(EOFError, KeyboardInterrupt):
        while line := input("you> ").strip():
            yield line


def show_prompt(prompt: str) -> str:
    """Stands in for a model."""
    print("A model would be given:", *(f"  | {line}" for line in prompt.splitlines()), sep="\n")
    return "OK."
