"""Open the app in your browser."""

import argparse
import os


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="default: this machine only")
    parser.add_argument("--port", type=int, help="default: 8501, or the next that is free")
    parser.add_argument("--model", metavar="NAME|FOLDER", help="the default model for drafts")
    parser.add_argument("--no-browser", action="store_true", help="only print the link")


def run(arguments: argparse.Namespace) -> None:
    from planwrite.ui.launcher import launch

    if arguments.model:
        os.environ["PLANWRITE_MODEL"] = arguments.model
    launch(arguments.host, arguments.port, open_browser=not arguments.no_browser)
