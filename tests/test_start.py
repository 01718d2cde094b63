import importlib.util
import os
import platform
import shlex
import socket
import sys
import sysconfig
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace

import pytest

import start
import torch_build

pytestmark = pytest.mark.skipif(os.name == "nt", reason="The stand-ins are shell scripts")

TORCH = start.pinned_torch()
THE_REST = "-r requirements.txt -e ."


class Machine:
    """Linux with no GPU. Its Python answers from files, and only notes what pip would install."""

    def __init__(self, folder, monkeypatch, index):
        self.folder, self.monkeypatch, self.index = folder, monkeypatch, index
        self.script(
            "python",
            f"""cd {shlex.quote(str(folder))}
            case "$1 $3" in
                -c*) . ./torch;;
                *config) . ./config;;
                *index) . ./index;;
                *install) shift 3; echo "$*" >> installs; . ./install;;
            esac""",
        )
        for name in ("torch", "config", "install"):
            self.script(name, "")
        self.script("index", f"echo {TORCH}+cpu, {TORCH}+cu126, {TORCH}+cu130")
        (folder / "installs").touch()
        (folder / "earlier.installed").touch()
        monkeypatch.setenv("PATH", str(folder))
        monkeypatch.setattr(start, "ENVIRONMENT", folder)
        monkeypatch.setattr(start, "PYTHON", str(folder / "python"))
        monkeypatch.setattr(start, "TORCH_INDEX", index)
        self.pretend(system="Linux", machine="x86_64", libc_ver=("glibc", "2.28"))

    def script(self, name, text):
        (self.folder / name).write_text(f"#!/bin/sh\n{text}\n")
        (self.folder / name).chmod(0o755)

    def pretend(self, **answers):
        for name, answer in answers.items():
            self.monkeypatch.setattr(platform, name, lambda answer=answer: answer)

    def use_real_pip(self, command):
        for name in [name for name in os.environ if name.startswith("PIP_")]:
            self.monkeypatch.delenv(name)
        self.monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
        self.monkeypatch.setenv("PIP_DISABLE_PIP_VERSION_CHECK", "1")
        self.monkeypatch.setenv("no_proxy", "127.0.0.1")
        self.script(command, f'{shlex.quote(sys.executable)} "$@"')

    def install(self):
        start.install("requirements.txt")
        return (self.folder / "installs").read_text().splitlines()

    def torch_from_index(self, build):
        return f"--no-deps --index-url {self.index}/{build} torch=={TORCH}+{build}"

    def refusal(self):
        with pytest.raises(SystemExit) as stop:
            self.install()
        assert not (self.folder / "installs").read_text()
        assert "connection" not in str(stop.value)
        return str(stop.value)


@pytest.fixture
def machine(tmp_path, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield Machine(tmp_path, monkeypatch, f"http://127.0.0.1:{closed.getsockname()[1]}")


@pytest.mark.parametrize(
    ("system", "cards", "build"),
    [
        ("Linux", None, "cpu"),
        ("Linux", "NVIDIA-SMI has failed", "cpu"),
        ("Linux", "3.7, 470.256.02", "cpu"),
        ("Linux", "8.6, 520.61.05", "cpu"),
        ("Linux", "5.0, 580.65.06", "cu126"),
        ("Linux", "8.6, 580.65.06\n7.0, 580.65.06", "cu126"),
        ("Linux", "8.9, 575.57.08", "cu126"),
        ("Linux", "7.5, 580.65.06", None),
        ("Linux", "12.0, 570.86.16", None),
        ("Windows", None, None),
        ("Windows", "6.1, 581.15\r", "cu126"),
        ("Windows", "8.9, 581.15\r", "cu130"),
        ("Darwin", None, None),
    ],
)
def test_each_machine_gets_its_build(machine, capsys, system, cards, build):
    machine.pretend(system=system, mac_ver=("14.0",))
    if system == "Darwin":
        machine.pretend(machine="arm64")
    if cards:
        machine.script("nvidia-smi", f"echo '{cards}'")
    first = [machine.torch_from_index(build)] if build else []
    assert machine.install() == [*first, THE_REST]
    assert "The download is about" in capsys.readouterr().out


def test_asking_for_the_cpu_passes_over_the_gpu(machine, monkeypatch):
    machine.script("nvidia-smi", "echo 9.0, 580.65.06")
    monkeypatch.setenv("PLANWRITE_DEVICE", "cpu")
    assert machine.install() == [machine.torch_from_index("cpu"), THE_REST]


def test_the_size_comes_before_the_download(machine, capfd):
    machine.script("install", "echo Downloading")
    machine.install()
    assert " GB" in capfd.readouterr().out.partition("Downloading")[0]


def test_pip_finds_the_build_on_an_index(machine, monkeypatch, tmp_path):
    (tmp_path / "cpu/torch").mkdir(parents=True)
    (tmp_path / f"cpu/torch/torch-{TORCH}+cpu-py3-none-any.whl").touch()
    machine.use_real_pip("index")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.handle_request, daemon=True).start()
        machine.index = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(start, "TORCH_INDEX", machine.index)
        assert machine.install() == [machine.torch_from_index("cpu"), THE_REST]


def test_an_index_out_of_reach_gives_the_usual_build(machine, capsys):
    machine.use_real_pip("index")
    machine.script("nvidia-smi", "echo 6.1, 580.65.06")
    assert machine.install() == [THE_REST]
    said = capsys.readouterr().out
    assert "could not be reached" in said
    assert "will not use this GPU" in said


def test_a_download_that_breaks_off_gives_the_usual_build(machine, capsys):
    machine.script("install", '[ "$1" != --no-deps ]')
    assert machine.install() == [machine.torch_from_index("cpu"), THE_REST]
    assert "usual CUDA 13.0 build instead" in capsys.readouterr().out


@pytest.mark.parametrize(
    "setting",
    ["global.index-url='file:///mirror'", ":env:.find-links='/wheels'", "install.no-index='1'"],
)
def test_a_source_of_the_users_own_is_respected(machine, capsys, tmp_path, setting):
    machine.script("config", f'echo "{setting}"')
    machine.script("index", ": > contacted")
    assert machine.install() == [THE_REST]
    assert not (tmp_path / "contacted").exists()
    assert f"torch {TORCH}+cpu" in capsys.readouterr().out


@pytest.mark.parametrize(
    "setting", ["global.index-url='https://pypi.org/simple/'", ":env:.no-index='false'"]
)
def test_pips_defaults_are_no_source_of_the_users_own(machine, setting):
    machine.script("config", f'echo "{setting}"')
    assert machine.install() == [machine.torch_from_index("cpu"), THE_REST]


def test_the_pinned_torch_is_left_alone_even_where_it_has_no_wheel(machine):
    machine.pretend(system="FreeBSD")
    machine.script("torch", f"echo {TORCH}+homemade")
    assert machine.install() == [THE_REST]


def test_an_older_torch_is_replaced_once(machine):
    machine.script("torch", "echo 2.0.0+cpu")
    machine.install()
    assert machine.install() == [machine.torch_from_index("cpu"), THE_REST]


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ({"system": "Darwin"}, "Intel Macs"),
        ({"system": "Darwin", "machine": "arm64", "mac_ver": ("13.6",)}, "macOS 14"),
        ({"system": "Windows"}, "Windows on Arm"),
        ({"libc_ver": ("", "")}, "musl"),
        ({"libc_ver": ("glibc", "2.9")}, "glibc 2.28"),
        ({"machine": "riscv64"}, "Linux on riscv64"),
        ({"python_implementation": "PyPy"}, "CPython"),
    ],
)
def test_a_machine_with_no_wheel_is_told_why(machine, monkeypatch, answers, cause):
    monkeypatch.setattr(sysconfig, "get_platform", lambda: "win-arm64")
    machine.pretend(**answers)
    assert cause in machine.refusal()


@pytest.mark.parametrize(
    ("version", "bits", "cause"), [((3, 11), 32, "32-bit"), ((3, 99), 64, "Python newer than")]
)
def test_a_python_with_no_wheel_is_told_why(machine, monkeypatch, version, bits, cause):
    python = SimpleNamespace(version_info=version, maxsize=2 ** (bits - 1) - 1)
    monkeypatch.setattr(torch_build, "sys", python)
    assert cause in machine.refusal()


def test_a_python_without_ensurepip_is_told_what_to_install(machine, monkeypatch, tmp_path):
    (tmp_path / "earlier.installed").unlink()
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: name != "ensurepip")
    assert "apt install python3." in machine.refusal()
