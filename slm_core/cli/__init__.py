"""The `slm-memory` command. Nothing slow is imported before a subcommand runs."""

from slm_core.cli.program import main

__all__ = ["main"]
