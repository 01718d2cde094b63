"""The `planwrite` command. Each subcommand's module defers its heavy imports."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version
from typing import NoReturn

from planwrite.cli import draft, hosting, papers, score, study, train, write
from planwrite.errors import PlanWriteError

_COMMANDS = {
    "app": (hosting.add_app_arguments, hosting.run_app),
    "write": (write.add_arguments, write.run),
    "draft": (draft.add_arguments, draft.run),
    "prepare": (papers.add_prepare_arguments, papers.run_prepare),
    "train": (train.add_arguments, train.run),
    "score": (score.add_arguments, score.run),
    "study": (study.add_arguments, study.run),
    "guest": (hosting.add_guest_arguments, hosting.run_guest),
    "backup": (hosting.add_backup_arguments, hosting.run_backup),
    "restore": (hosting.add_restore_arguments, hosting.run_restore),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        if message.startswith("unrecognized") and "--" not in message:
            message += ". Put quotation marks around a title or name of several words"
        self.exit(2, f"planwrite: {message}. See `{self.prog} --help`.\n")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="planwrite", description="A co-writer that keeps to your plan.")
    parser.add_argument("--version", action="version", version=version("planwrite"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, (add_arguments, run) in _COMMANDS.items():
        command = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
        add_arguments(command)
        command.set_defaults(run=run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    # The libraries leave a million objects about. At Python's usual rate, looking them over for
    # garbage is a large part of a start-up, and of a page that holds many stories.
    gc.set_threshold(5_000, 10, 50)
    arguments = build_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        arguments.run(arguments)
    except PlanWriteError as error:
        print(f"planwrite: {error}", file=sys.stderr)
        return 1
    except BrokenPipeError:  # As in `planwrite study report NAME | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except KeyboardInterrupt:
        print("planwrite: Interrupted.", file=sys.stderr)
        return 130
    return 0
