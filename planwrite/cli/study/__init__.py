"""Run a blind pairwise study, or report on votes made elsewhere."""

import argparse

from planwrite.cli.study import analysis, preparing, running


def add_arguments(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (preparing, running, analysis):
        module.add_commands(commands)


def run(arguments: argparse.Namespace) -> None:
    arguments.run_study(arguments)
