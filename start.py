"""Install PlanWrite into .venv, then open the app.

python3 start.py [options of `planwrite app`]
python3 start.py test [options of pytest]
python3 start.py install
"""

import hashlib
import importlib.util
import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

import torch_build

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = str(ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
TORCH_INDEX = "https://download.pytorch.org/whl"
MEGABYTES_BESIDES_TORCH = {"requirements.txt": 320, "requirements-dev.txt": 430}


def pip_install(*arguments: str) -> None:
    subprocess.run([PYTHON, "-m", "pip", "install", *arguments], cwd=ROOT, check=True)


def ask_python(*arguments: str, seconds: int = 60) -> str:
    """What the environment's Python prints. Empty if it is missing or takes too long."""
    try:
        answer = subprocess.run([PYTHON, *arguments], capture_output=True, timeout=seconds)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return answer.stdout.decode(errors="replace").strip()


def pinned_torch() -> str:
    pins = re.findall(r"^torch==([\w.]+)", (ROOT / "requirements.txt").read_text(), re.MULTILINE)
    return str(pins[0])


def has_pinned_torch() -> bool:
    installed = ask_python("-c", "from importlib.metadata import version; print(version('torch'))")
    return installed.partition("+")[0] == pinned_torch()


def pip_has_custom_source() -> bool:
    settings = re.findall(
        r"^(?:global|install|:env:)\.(?:index-url|find-links|no-index)=(.*)",
        ask_python("-m", "pip", "config", "list"),
        re.MULTILINE,
    )
    defaults = ("", "0", "false", "no", "off", "https://pypi.org/simple")
    return any(value.strip("'\"/\r").lower() not in defaults for value in settings)


def index_offers(index: str, version: str) -> bool:
    # Asks through pip, which knows the user's proxy and certificates.
    query = ["index", "versions", "torch", "--index-url", index, "--retries=0", "--timeout=5"]
    return version in ask_python("-m", "pip", *query, "--no-input", seconds=20)


def say(message: str) -> None:
    print(message, flush=True)


def download_size(requirements: str, build: str = "") -> str:
    torch = torch_build.MEGABYTES[platform.system()][build] if build else 0
    return f"about {(MEGABYTES_BESIDES_TORCH[requirements] + torch) / 1000:.1f} GB"


def prepare_torch(requirements: str) -> None:
    """Says how large the download is, and installs torch if PyPI's build does not suit."""
    build, reason = torch_build.suitable_build()
    usual = torch_build.PYPI_BUILD[platform.system()]
    name, size = torch_build.NAMES[build], download_size(requirements, build)
    say(f"The {name} build of torch suits this machine. {reason}")
    if build == usual:
        say(f"The download is {size}.")
        return
    index, version = f"{TORCH_INDEX}/{build}", f"{pinned_torch()}+{build}"
    usual_name, usual_size = torch_build.NAMES[usual], download_size(requirements, usual)
    consequence = "works, but is larger" if build == "cpu" else "will not use this GPU"
    if pip_has_custom_source():
        say(
            "pip is set to take packages from a source of your own, so torch comes from there.\n"
            f"The download is {size} if it has torch {version}, or {usual_size} with PyPI's "
            f"{usual_name} build, which {consequence}. To change builds, see docs/install.md."
        )
        return
    problem = f"{index} could not be reached, or has no torch {version}"
    if index_offers(index, version):
        say(f"The download is {size}.")
        try:
            # What torch depends on comes from the usual index, with the other requirements.
            pip_install("--no-deps", "--index-url", index, f"torch=={version}")
            return
        except subprocess.CalledProcessError:
            problem = f"torch could not be installed from {index}"
    say(
        f"{problem}.\nInstalling the usual {usual_name} build instead, which {consequence}. "
        f"To change builds later, see docs/install.md.\nThe download is {usual_size}."
    )


def create_environment() -> None:
    if not all(map(importlib.util.find_spec, ["venv", "ensurepip"])):
        package = f"python3.{sys.version_info[1]}-venv"
        sys.exit(
            "This Python lacks the venv or ensurepip module. On Debian or Ubuntu, run "
            f"`sudo apt install {package}`, then run this command again."
        )
    subprocess.run([sys.executable, "-m", "venv", ENVIRONMENT], check=True)


def install(requirements: str) -> None:
    """Does nothing if these requirements are installed and have not changed since."""
    sources = sorted([ROOT / "pyproject.toml", *ROOT.glob("requirements*.txt")])
    digest = hashlib.sha256(bytes(ROOT) + b"".join(map(Path.read_bytes, sources))).hexdigest()
    stamp = ENVIRONMENT / f"{requirements}.installed"
    enough = [stamp, ENVIRONMENT / "requirements-dev.txt.installed"]
    if any(path.exists() and path.read_text() == digest for path in enough):
        return
    needs_torch = not has_pinned_torch()
    if needs_torch and (cause := torch_build.why_no_wheel()):
        sys.exit(f"PlanWrite cannot be installed here. {cause}")
    try:
        if not any(ENVIRONMENT.glob("*.installed")):
            create_environment()
        say(f"Installing into {ENVIRONMENT}. This takes a few minutes, once.")
        if needs_torch:
            prepare_torch(requirements)
        else:
            size = download_size(requirements)
            say(f"Keeping torch. The download is up to {size}, plus any CUDA libraries it lacks.")
        pip_install("-r", requirements, "-e", ".")
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(
            f"The installation failed: {error}\nCheck your connection, your disk space and "
            "that you can write to this folder, then run this command again."
        )
    stamp.write_text(digest)


def run_python(*arguments: str) -> None:
    if os.name == "nt":
        sys.exit(subprocess.call([PYTHON, *arguments]))
    os.execv(PYTHON, [PYTHON, *arguments])


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 - this runs before anything is installed
        sys.exit("PlanWrite needs Python 3.11 or newer. Get it from python.org.")
    command, arguments = sys.argv[1:2], sys.argv[2:]
    if command not in (["test"], ["install"]):
        install("requirements.txt")
        run_python("-m", "planwrite", "app", *sys.argv[1:])
    install("requirements-dev.txt")
    if command == ["test"]:
        if not shutil.which("chromium"):
            subprocess.run([PYTHON, "-m", "playwright", "install", "chromium"], check=False)
        os.chdir(ROOT)
        # Browser tests spend much of their time waiting, so two cores keep three processes busy.
        os.environ.setdefault("OMP_NUM_THREADS", "1")
        run_python("-m", "pytest", "--numprocesses=3", "--dist=loadfile", *arguments)


if __name__ == "__main__":
    main()
