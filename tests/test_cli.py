import json
import os
import re
import socket
import subprocess
import sys

import pytest
from support.server import ROOT, free_port

import planwrite
from planwrite.cli import main

STUDY_COMMANDS = ["create", "launch", "links", "exclude", "report", "export", "import"]


@pytest.fixture(autouse=True)
def use_tiny_model(home, monkeypatch, tiny_model, tmp_path):
    monkeypatch.setenv("PLANWRITE_MODEL", tiny_model)
    monkeypatch.chdir(tmp_path)


def refusal(*arguments, **environment):
    command = [sys.executable, "-m", *arguments]
    done = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | environment, timeout=120
    )
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1), done.stderr
    return done.stderr


@pytest.mark.parametrize(
    ("options", "sizes"),
    [
        ([], (5, 0, 5)),
        (["--schema=dynamic", "--sentences=2"], (2, 0, 2)),
        (["--schema=direct", "--sentences=1"], (0, 0, 1)),
        (["--schema=outline", "--sentences=4"], (0, 3, 4)),
        (["--storyline=late, ice cream"], (2, 0, 2)),
        (["--outline=It rains. It stops."], (0, 2, 8)),
    ],
)
def test_one_story_as_json(capsys, options, sizes):
    assert main(["write", "Taxi", "--seed=1", "--json", *options]) == 0
    story = json.loads(capsys.readouterr().out)
    assert {"title", "system", "schema", "model", "seed"} <= set(story)
    assert tuple(len(story[key]) for key in ("storyline", "outline", "sentences")) == sizes


def test_the_api_and_the_command_agree(capsys):
    main(["write", "Taxi", "--seed=3", "--sentences=2", "--json"])
    story = planwrite.write("Taxi", seed=3, sentences=2)
    assert story.to_dict() == json.loads(capsys.readouterr().out)


def test_an_interrupted_file_resumes_to_the_same_result(tmp_path):
    (tmp_path / "titles.txt").write_text("Rain\nSnow\nRain\n")
    command = ["write", "--titles=titles.txt", "--out=out.jsonl", "--sentences=1"]
    out = tmp_path / "out.jsonl"
    assert main(command) == 0
    whole = out.read_bytes()
    assert len({*whole.splitlines()}) == 3
    first_line = whole.index(b"\n")
    for cut in (first_line, first_line + 4, first_line + 40, len(whole)):
        out.write_bytes(whole[:cut])
        assert main(command) == 0
        assert out.read_bytes() == whole
    for other in ("--schema=direct", "--seed=1000001", "--sentences=2", "--model=x", "--avoid=x"):
        assert main([*command, other]) == 1
        assert out.read_bytes() == whole


def test_another_file_is_never_written_over(tmp_path):
    for content in ("Rain\nSnow", '{"title": "Rain"}'):
        (tmp_path / "titles.txt").write_text(content)
        assert main(["write", "--titles=titles.txt", "--out=titles.txt"]) == 1
        assert (tmp_path / "titles.txt").read_text() == content


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([" "], "title is empty"),
        (["x" * 5000], "Shorten it"),
        (["Taxi", "--sentences=0"], "1 to 50"),
        (["Taxi", "--seed=-1"], "whole number"),
        (["Taxi", "--creativity=nan"], "0 to 1"),
        (["Taxi", "--schema=direct", "--storyline=a1"], "follows no storyline"),
        (["Taxi", "--model=./missing"], "no model folder"),
        (["Taxi", "--model=not a name"], "There is no model"),
        (["Taxi", "--out=missing/out.jsonl"], "Cannot write"),
        (["--titles=missing.txt"], "--out"),
        (["--titles=missing.txt", "--out=out.jsonl"], "Cannot read"),
    ],
)
def test_a_mistake_gets_one_line(capsys, arguments, message):
    assert main(["write", *arguments]) == 1
    output = capsys.readouterr()
    assert (output.out, output.err.count("\n")) == ("", 1)
    assert message in output.err


def test_a_hub_that_cannot_be_reached():
    hub = f"http://127.0.0.1:{free_port()}"
    message = refusal("planwrite", "write", "Taxi", "--model=some/model", HF_ENDPOINT=hub)
    assert "Could not download" in message


def test_a_busy_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in refusal("planwrite", "app", f"--port={taken.getsockname()[1]}")


@pytest.mark.parametrize(
    "command", [["planwrite", "app"], ["streamlit", "run", str(ROOT / "streamlit_app.py")]]
)
def test_an_unwritable_data_folder(tmp_path, command):
    (tmp_path / "file").touch()
    assert "PLANWRITE_HOME" in refusal(*command, PLANWRITE_HOME=str(tmp_path / "file" / "home"))


@pytest.mark.parametrize(
    "command",
    [
        "app",
        "write",
        "prepare",
        "train",
        "score",
        "guest erase",
        "backup",
        "restore",
        *(f"study {name}" for name in STUDY_COMMANDS),
    ],
)
def test_every_option_is_documented(capsys, command):
    with pytest.raises(SystemExit):
        main([*command.split(), "--help"])
    options = set(re.findall(r"--[a-z-]+", capsys.readouterr().out)) - {"--help"}
    manual = "".join(path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md"))
    options -= {"--no-alike", "--open-link"}  # The defaults.
    assert options <= set(re.findall(r"--[a-z-]+", manual))
