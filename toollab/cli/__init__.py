"""The `toollab` command."""

from toollab.cli.commands import main

__all__ = ["main"]
