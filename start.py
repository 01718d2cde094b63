"""Install PlanWrite into .venv, then open the app.

python3 start.py [options of `planwrite app`]
python3 start.py test [options of pytest]
python3 start.py install
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = str(ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


def install(requirements: str) -> None:
    """Does nothing if these requirements are installed and have not changed since."""
    sources = sorted([ROOT / "pyproject.toml", *ROOT.glob("requirements*.txt")])
    digest = hashlib.sha256(bytes(ROOT) + b"".join(map(Path.read_bytes, sources))).hexdigest()
    stamp = ENVIRONMENT / f"{requirements}.installed"
    enough = [stamp, ENVIRONMENT / "requirements-dev.txt.installed"]
    if any(path.exists() and path.read_text() == digest for path in enough):
        return
    print(f"Installing into {ENVIRONMENT}. This takes a few minutes, once.", flush=True)
    try:
        if not any(ENVIRONMENT.glob("*.installed")):
            venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
        pip = [PYTHON, "-m", "pip", "install", "-r", requirements, "-e", "."]
        subprocess.run(pip, cwd=ROOT, check=True)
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
        # Most tests wait on one thread, so two processes nearly halve the time.
        os.environ.setdefault("OMP_NUM_THREADS", "1")
        run_python("-m", "pytest", "--numprocesses=2", "--dist=loadfile", *arguments)


if __name__ == "__main__":
    main()
