"""The group of subcommands, and how their errors end the process."""

import re
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

import click

from slm_core.cli import facts, files, memories, upkeep
from slm_core.cli.output import inert
from slm_core.errors import InputError, SLMError

_FAILED, _BAD_INPUT, _INTERRUPTED = 1, 2, 130
# Messages quote arguments, and a URL in the wrong place may hold a password.
_URL = re.compile(r"(postgres[\w+]{0,20}):/.*", re.IGNORECASE)
_QUOTED_URL = re.compile(r"""(['"]postgres[\w+]{0,20}):/\S*""", re.IGNORECASE)


class _Program(click.Group):
    def main(self, args: Sequence[str] | None = None, *rest: Any, **options: Any) -> NoReturn:
        options["standalone_mode"] = False
        try:
            sys.exit(super().main(args, *rest, **options))
        except click.exceptions.NoArgsIsHelpError as error:
            error.show()
            sys.exit(error.exit_code)
        except click.UsageError as error:
            message = _URL.sub(r"\1://...", error.format_message())
            command = error.ctx.command_path if error.ctx else self.name
            _fail(f"{message}\nTry '{command} --help'.", _BAD_INPUT)
        except click.Abort as error:
            interrupted = isinstance(error.__cause__ or error.__context__, KeyboardInterrupt)
            _fail(*(("Interrupted.", _INTERRUPTED) if interrupted else ("Cancelled.", _FAILED)))
        except (SLMError, OSError) as error:
            message = _QUOTED_URL.sub(r"\1://...'", str(error))
            _fail(message, _BAD_INPUT if isinstance(error, InputError) else _FAILED)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


def _fail(message: str, status: int) -> NoReturn:
    click.echo(f"Error: {inert(message)}", err=True)
    sys.exit(status)


@click.group(
    "slm-memory",
    cls=_Program,
    commands=[*memories.COMMANDS, *facts.COMMANDS, *files.COMMANDS, *upkeep.COMMANDS],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="slm-memory")
def main() -> None:
    """Long-term memory for LLM agents.

    Every command takes a STORE first: a SQLite file, or a postgresql:// URL.
    """
