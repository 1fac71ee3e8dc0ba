"""Train a voice from recordings and their transcripts."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(extra="train")
    parser.add_argument("corpus", type=Path, help="the folder of recordings")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument("--lang", help="the corpus's language (default: en)")
    stages = "0 corpus, 1 text, 2 features, 3 align, 4 train, 5 export, 6 synthesize, 7 evaluate"
    parser.add_argument("--stage", type=int, default=0, metavar="N", help=f"start at: {stages}")
    parser.add_argument("--stop-stage", type=int, default=7, metavar="N", help="stop after")
    parser.add_argument("overrides", nargs="*", metavar="key=value", help="such as model=blstm")


def run(arguments: argparse.Namespace) -> None:
    from dfsmn_tts.training import pipeline
    from dfsmn_tts.training.config import load_config
    from dfsmn_tts.training.experiment import Experiment

    language = [f"corpus.language={arguments.lang}"] if arguments.lang else []
    config, out = load_config([*arguments.overrides, *language]), arguments.out
    experiment = Experiment(config, arguments.corpus, out / "data", out)
    pipeline.run(experiment, arguments.stage, arguments.stop_stage)
