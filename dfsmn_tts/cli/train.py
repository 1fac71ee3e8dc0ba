"""Train a voice from recordings and their transcripts."""

import argparse
from pathlib import Path

from dfsmn_tts.cli.hints import command_line
from dfsmn_tts.cli.inputs import add_corpus_arguments


def add_experiment_arguments(parser: argparse.ArgumentParser) -> None:
    add_corpus_arguments(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument("--labels", metavar="DIR", help="HTS labels, in place of stages 1 and 3")
    parser.add_argument("--questions", metavar="FILE", help="the question file for --labels")
    parser.add_argument("overrides", nargs="*", metavar="key=value", help="such as model=blstm")


def experiment_options(arguments: argparse.Namespace) -> dict[str, str]:
    """The options that stand for settings. They bypass Hydra, whose grammar trips on paths."""
    options = {
        "corpus.language": arguments.lang,
        "corpus.lexicon": arguments.lexicon,
        "corpus.speaker": arguments.speaker,
        "corpus.text_column": arguments.text_column,
        "align.labels": arguments.labels,
        "align.questions": arguments.questions,
        "train.start_from": getattr(arguments, "start_from", None),
    }
    return {key: str(value) for key, value in options.items() if value is not None}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_experiment_arguments(parser)
    stages = "0 corpus, 1 text, 2 features, 3 align, 4 train, 5 export, 6 synthesize, 7 evaluate"
    parser.add_argument("--stage", type=int, default=0, metavar="N", help=f"start at: {stages}")
    parser.add_argument("--stop-stage", type=int, default=7, metavar="N", help="stop after")
    start = "a voice or a checkpoint to adapt, or bundled (the nearest; the default), or none"
    parser.add_argument("--from", dest="start_from", metavar="VOICE", help=start)


def run(arguments: argparse.Namespace) -> None:
    from dfsmn_tts.training import distributed, pipeline
    from dfsmn_tts.training.config import load_config
    from dfsmn_tts.training.data.examples import Examples
    from dfsmn_tts.training.experiment import Experiment
    from dfsmn_tts.training.starting_point import with_model_of_starting_voice

    config, out = load_config(arguments.overrides, experiment_options(arguments)), arguments.out
    if not any(each.lstrip("+~").startswith("model") for each in arguments.overrides):
        config = with_model_of_starting_voice(config)
    experiment = Experiment(config, arguments.corpus, out / "data", out)
    pipeline.run(experiment, arguments.stage, arguments.stop_stage)
    if distributed.rank() == 0 and arguments.stop_stage >= 6:
        print(f"Samples are in {experiment.synthesized}")
    if distributed.rank() == 0 and arguments.stop_stage >= 5 and Examples(experiment).text:
        example = min((each.text for each in Examples(experiment).records), key=len)
        say = command_line("say", "--voice", experiment.voice_file, example, "-o", "hello.wav")
        print("Speak with it:", say)
