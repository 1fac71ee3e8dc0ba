"""Tell what a corpus holds, and which clips training would skip."""

import argparse
import json
from pathlib import Path
from typing import Any

from dfsmn_tts.cli.inputs import add_corpus_arguments, front_end_for
from dfsmn_tts.errors import CorpusError

_WORDS_SHOWN, _CLIPS_SHOWN = 30, 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_corpus_arguments(parser)
    parser.add_argument("--json", action="store_true")


def run(arguments: argparse.Namespace) -> None:
    import tempfile

    from dfsmn_tts.corpus.layouts import Choices
    from dfsmn_tts.corpus.summary import summarise
    from dfsmn_tts.text import language_tag
    from dfsmn_tts.training.matching.review import require_mostly_right, review

    front_end, language = front_end_for(arguments), language_tag(arguments.lang or "en")
    choices = Choices(language, arguments.speaker, arguments.text_column)
    with tempfile.TemporaryDirectory() as scratch:
        found = review(arguments.corpus, choices, front_end, Path(scratch))
        summary = summarise(found, front_end)
    print(json.dumps(summary) if arguments.json else _describe(summary))
    require_mostly_right(found, arguments.corpus)
    if not summary["usable"]:
        raise CorpusError(f"{arguments.corpus}: no clip is usable")


def _describe(summary: dict[str, Any]) -> str:
    pitch, unknown, phones = summary["pitch_hz"], summary["unknown_words"], summary["phones"]
    shown = summary["clips"][:: 1 + summary["usable"] // _CLIPS_SHOWN]
    facts = {
        "usable": f"{summary['usable']} clips, {summary['hours']:.2f} hours",
        "such as": f"\n{'':16}".join(f"{clip['id']}: {clip['text']}" for clip in shown),
        "sample rates": ", ".join(f"{hz} Hz ({n})" for hz, n in summary["sample_rates"].items()),
        "pitch": pitch and "{low} to {high} Hz, median {median}".format(**pitch),
        "phones": f"{sum(map(bool, phones.values()))} of {len(phones)} occur",
        "missing phones": " ".join(summary["missing_phones"]),
        "rare phones": " ".join(summary["rare_phones"]),
        "unknown words": unknown and f"{len(unknown)}: {' '.join(unknown[:_WORDS_SHOWN])}",
        "clipped": " ".join(summary["clipped"]),
        "skipped": f"{len(summary['skipped'])} clips",
    }
    lines = [f"{name:<16}{value}" for name, value in facts.items() if value]
    return "\n".join(lines + [f"  {row['id']}: {row['reason']}" for row in summary["skipped"]])
