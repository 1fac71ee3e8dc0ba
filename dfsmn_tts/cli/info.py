"""Describe a voice."""

import argparse
import json
import math
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("voice", nargs="?", type=Path, help="default: the bundled English voice")
    parser.add_argument("--json", action="store_true")


def run(arguments: argparse.Namespace) -> None:
    from dfsmn_tts.runtime.voice import BUNDLED_VOICE
    from dfsmn_tts.runtime.voice_file import FORMAT_VERSION, VoiceFile, damaged

    path = arguments.voice or BUNDLED_VOICE
    manifest = VoiceFile.read(path).manifest
    try:
        frames, training = manifest["frames"], manifest["training"]
        ahead = manifest["decoder"]["lookahead_frames"]
        facts = {
            "file": str(path),
            "megabytes": round(path.stat().st_size / 1e6, 2),
            "format_version": FORMAT_VERSION,
            "language": manifest["inputs"]["language"],
            "sample_rate": frames["sample_rate"],
            "mean_pitch_hz": round(math.exp(manifest["speech"]["log_f0"])),
            "model": training["model"]["name"],
            "weights": training["weights"],
            "precision": "int8" if training["int8"] else "float32",
            "lookahead_ms": "the whole sentence"
            if ahead is None
            else round(1000 * ahead * frames["hop"] / frames["sample_rate"]),
            "refiner": bool(manifest["refiner"]),
            "training_minutes": training["minutes"],
            "adapted": training["adapted"],
            "lexicon_entries": len(manifest["inputs"]["lexicon"]),
            "made_with": f"dfsmn-tts {training['release']}",
        }
    except (KeyError, TypeError, ArithmeticError) as error:
        raise damaged(path, error) from None
    lines = (f"{name.replace('_', ' '):<18}{value}" for name, value in facts.items())
    print(json.dumps(facts) if arguments.json else "\n".join(lines))
