"""Describe a voice."""

import argparse
import json
import math
from pathlib import Path
from typing import Any

from dfsmn_tts.cli.inputs import VOICE_HELP


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("voice", nargs="?", help=VOICE_HELP)
    parser.add_argument("--json", action="store_true")


def run(arguments: argparse.Namespace) -> None:
    from dfsmn_tts.runtime.catalogue import find_voice

    facts = describe(find_voice(arguments.voice))
    lines = (f"{name.replace('_', ' '):<18}{value}" for name, value in facts.items())
    print(json.dumps(facts) if arguments.json else "\n".join(lines))


def describe(path: Path) -> dict[str, Any]:
    from dfsmn_tts.runtime.renderer import Renderer
    from dfsmn_tts.runtime.voice_file import VoiceFile

    file = VoiceFile.read(path)
    Renderer(file)  # which refuses a voice that could not speak
    manifest = file.manifest
    text, training, ahead = manifest.text, manifest.training, manifest.decoder.lookahead_frames
    period_ms = 1000 * manifest.frames.period_s
    return {
        "file": str(path),
        "megabytes": round(path.stat().st_size / 1e6, 2),
        "format_version": file.format_version,
        "language": text.language if text else None,
        "sample_rate": manifest.frames.sample_rate,
        "mean_pitch_hz": round(math.exp(manifest.speaker.log_f0)),
        "model": training.model.get("name"),
        "weights": training.weights,
        "precision": "int8" if training.int8 else "float32",
        "lookahead_ms": "the whole sentence" if ahead is None else round(ahead * period_ms),
        "vocoder": manifest.vocoder.__struct_config__.tag,
        "refiner": "refiner" in file.graphs,
        "training_minutes": training.minutes,
        "adapted": training.adapted,
        "lexicon_entries": len(text.lexicon) if text else 0,
        "made_with": f"dfsmn-tts {training.release}",
    }
