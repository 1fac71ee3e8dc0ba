"""Tell what a corpus holds, and which clips training would skip."""

import argparse
import json
from pathlib import Path
from typing import Any

from dfsmn_tts.cli.inputs import add_language_arguments, front_end_for
from dfsmn_tts.errors import CorpusError

_WORDS_SHOWN = 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(extra="train")
    parser.add_argument("corpus", type=Path, help="the folder of recordings")
    add_language_arguments(parser)
    parser.add_argument("--json", action="store_true")


def run(arguments: argparse.Namespace) -> None:
    from dfsmn_tts.corpus.checks import survey
    from dfsmn_tts.corpus.layouts import read_corpus
    from dfsmn_tts.corpus.summary import summarise

    front_end = front_end_for(arguments)
    summary = summarise(survey(read_corpus(arguments.corpus), front_end), front_end)
    print(json.dumps(summary) if arguments.json else _describe(summary))
    if not summary["usable"]:
        raise CorpusError(f"{arguments.corpus}: no clip is usable")


def _describe(summary: dict[str, Any]) -> str:
    pitch, unknown, phones = summary["pitch_hz"], summary["unknown_words"], summary["phones"]
    facts = {
        "usable": f"{summary['usable']} clips, {summary['hours']:.2f} hours",
        "sample rates": ", ".join(f"{hz} Hz ({n})" for hz, n in summary["sample_rates"].items()),
        "pitch": pitch and "{low} to {high} Hz, median {median}".format(**pitch),
        "phones": f"{sum(map(bool, phones.values()))} of {len(phones)} occur",
        "missing phones": " ".join(summary["missing_phones"]),
        "rare phones": " ".join(summary["rare_phones"]),
        "unknown words": unknown and f"{len(unknown)}: {' '.join(unknown[:_WORDS_SHOWN])}",
        "skipped": f"{len(summary['skipped'])} clips",
    }
    lines = [f"{name:<16}{value}" for name, value in facts.items() if value]
    return "\n".join(lines + [f"  {row['id']}: {row['reason']}" for row in summary["skipped"]])
