"""Which build of torch suits this machine, if any does. For start.py: standard library only."""

# start.py imports this before it has checked Python's version.
from __future__ import annotations

import os
import platform
import re
import subprocess
import sys
import sysconfig

# These are facts about the torch in requirements.txt. Check them when that changes.
NEWEST_PYTHON = (3, 14)
OLDEST_MACOS = 14
OLDEST_GLIBC = (2, 28)
PYPI_BUILD = {"Linux": "cu130", "Windows": "cpu", "Darwin": "mac"}
MEGABYTES = {
    "Linux": {"cpu": 190, "cu126": 3500, "cu130": 2700},
    "Windows": {"cpu": 120, "cu126": 2600, "cu130": 1900},
    "Darwin": {"mac": 110},
}
NAMES = {"cpu": "CPU", "cu126": "CUDA 12.6", "cu130": "CUDA 13.0", "mac": "Mac"}

# NVIDIA's compute capabilities, and the first driver for each CUDA.
MAXWELL, TURING, BLACKWELL = 5.0, 7.5, 10.0
CUDA_12_DRIVER, CUDA_13_DRIVER = 525, 580


def why_no_wheel() -> str | None:
    """The cause and the remedy, where torch is not published for this Python or machine."""
    system, processor = platform.system(), platform.machine()
    newest = ".".join(map(str, NEWEST_PYTHON))
    get_python = f"Install Python {newest} from python.org and run this command with it."
    if sys.maxsize < 2**32:
        return "torch has no wheel for 32-bit Python. Use a 64-bit Python on a 64-bit system."
    if system == "Darwin":
        if processor != "arm64":
            return (
                "torch has no wheel for Intel Macs. Use another computer or Linux in a virtual "
                "machine. If this Mac has Apple silicon, use an arm64 Python, without Rosetta."
            )
        macos = platform.mac_ver()[0]
        if macos and int(macos.split(".")[0]) < OLDEST_MACOS:
            return f"torch needs macOS {OLDEST_MACOS} or newer, and this is {macos}. Update macOS."
    elif system == "Windows":
        # Asks what Python was built for, since an x86-64 Python also runs on Arm.
        if sysconfig.get_platform() == "win-arm64":
            return "torch has no wheel for Windows on Arm. Run PlanWrite in WSL, with Ubuntu."
    elif system == "Linux" and processor in ("x86_64", "aarch64"):
        library, version = platform.libc_ver()
        get_linux = "Use Debian 12, Ubuntu 24.04 or the like, in a container if need be."
        if library != "glibc":
            return f"torch has no wheel for Linux without glibc, such as Alpine (musl). {get_linux}"
        if tuple(map(int, re.findall(r"\d+", version))) < OLDEST_GLIBC:
            oldest = ".".join(map(str, OLDEST_GLIBC))
            return f"torch needs glibc {oldest} or newer, and this is {version}. {get_linux}"
    else:
        return f"torch has no wheel for {system} on {processor}. Use Linux on x86-64 or Arm64."
    if sys.version_info[:2] > NEWEST_PYTHON:
        return f"The tested torch has no wheel for a Python newer than {newest}. {get_python}"
    if platform.python_implementation() != "CPython" or sysconfig.get_config_var("Py_GIL_DISABLED"):
        return f"Some packages have wheels only for CPython with the GIL. {get_python}"
    return None


def nvidia_cards() -> list[tuple[float, int]]:
    """Each card's compute capability and driver version. Empty if no driver answers."""
    query = ["nvidia-smi", "--query-gpu=compute_cap,driver_version", "--format=csv,noheader"]
    try:
        answer = subprocess.run(query, capture_output=True, timeout=15, check=False).stdout
    except (OSError, subprocess.TimeoutExpired):
        return []
    rows = re.findall(rb"^(\d+\.\d+), *(\d+)", answer, re.MULTILINE)
    return [(float(capability), int(driver)) for capability, driver in rows]


def suitable_build() -> tuple[str, str]:
    """The build, and a sentence that says why."""
    if platform.system() == "Darwin":
        return "mac", "Macs have one build."
    if os.environ.get("PLANWRITE_DEVICE", "").strip().lower() == "cpu":
        return "cpu", "PLANWRITE_DEVICE is cpu."
    cards = nvidia_cards()
    if not cards:
        return "cpu", "No NVIDIA GPU with a working driver was found."
    capabilities = [capability for capability, _ in cards if capability >= MAXWELL]
    driver = cards[0][1]
    if not capabilities:
        return "cpu", "The NVIDIA GPU is too old for torch."
    if driver < CUDA_12_DRIVER:
        return "cpu", f"NVIDIA driver {driver} is too old for torch, which needs {CUDA_12_DRIVER}."
    # CUDA 12.6 cannot run these cards, whatever the driver.
    if max(capabilities) >= BLACKWELL:
        if driver < CUDA_13_DRIVER:
            return "cu130", f"To use the GPU, update its driver to {CUDA_13_DRIVER} or newer."
    elif min(capabilities) < TURING:
        return "cu126", "The NVIDIA GPU is too old for CUDA 13."
    elif driver < CUDA_13_DRIVER:
        return "cu126", f"NVIDIA driver {driver} is too old for CUDA 13."
    return "cu130", "An NVIDIA GPU was found."
