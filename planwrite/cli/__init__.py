"""The `planwrite` command. Each subcommand's module defers its heavy imports."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version
from typing import NoReturn

from planwrite.cli import app, backup, guest, prepare, restore, score, study, train, write
from planwrite.errors import PlanWriteError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        if message.startswith("unrecognized") and "--" not in message:
            message += ". Put quotation marks around a title or name of several words"
        self.exit(2, f"planwrite: {message}. See `{self.prog} --help`.\n")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="planwrite", description="A co-writer that keeps to your plan.")
    parser.add_argument("--version", action="version", version=version("planwrite"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (app, write, prepare, train, score, study, guest, backup, restore):
        name = module.__name__.rpartition(".")[2]
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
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
