"""The other engines.

The neural ones each run in an environment of their own, through `peer_worker.py`; Piper is GPL.
The others are used if they are on the PATH.
"""

import argparse
import json
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
_PACKAGES = {"hibari": ["hibari-tts[fast]"], "piper": ["piper-tts>=1.9", "huggingface_hub"]}
COMMANDS = {
    "Festival HTS slt": "text2wave -eval (voice_cmu_us_slt_arctic_hts) {text} -o {audio}",
    "Flite slt": "flite -voice slt -f {text} -o {audio}",
    "eSpeak NG": "espeak-ng -v en-us -f {text} -w {audio}",
}


def sentences(*names: str) -> list[str]:
    return [
        line for name in names for line in (ROOT / "eval" / name).read_text("utf-8").splitlines()
    ]


def installed() -> list[str]:
    return [name for name, command in COMMANDS.items() if shutil.which(command.split()[0])]


def run_command(name: str, text: str, audio: Path) -> float:
    """Speaks in a new process; returns the seconds that it took."""
    (source := audio.with_suffix(".txt")).write_text(text, "utf-8")
    command = [part.format(text=source, audio=audio) for part in COMMANDS[name].split()]
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started


def add_neural_arguments(parser: argparse.ArgumentParser) -> None:
    for name in _PACKAGES:
        parser.add_argument(
            f"--{name}", type=Path, metavar="VENV", help="made and filled if it is missing"
        )


def neural_peers(arguments: argparse.Namespace) -> list[tuple[str, Path]]:
    """Those that were asked for, with their environments."""
    return [(name, getattr(arguments, name)) for name in _PACKAGES if getattr(arguments, name)]


def install(name: str, environment: Path) -> Path:
    """Unless it is there already. Returns its interpreter."""
    python = environment / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *_PACKAGES[name]], check=True)
    return python


def run_neural(
    name: str, environment: Path, texts: Sequence[str], folder: Path
) -> dict[str, float]:
    """Leaves `0.wav` and so on in `folder`; returns its speed and its wait."""
    worker = Path(__file__).with_name("peer_worker.py")
    command = [str(part) for part in (install(name, environment), worker, name, folder)]
    return json.loads(subprocess.check_output(command, input=json.dumps(texts), text=True))
