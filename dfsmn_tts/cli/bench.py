"""Measure the size and speed of models beside the BLSTM, without a corpus."""

import argparse

_USUAL = ("dfsmn_e", "default")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(extra="train")
    parser.add_argument(
        "overrides",
        nargs="*",
        metavar="MODEL | key=value",
        help=f"models (default: {' '.join(_USUAL)}), and settings such as model.width=1",
    )


def run(arguments: argparse.Namespace) -> None:
    from dfsmn_tts.comparison.bench import COLUMNS, bench
    from dfsmn_tts.evaluation.speed import processor
    from dfsmn_tts.evaluation.tables import results_markdown
    from dfsmn_tts.training.config import load_config
    from dfsmn_tts.training.networks import check_model

    words = [word.removeprefix("model=") for word in arguments.overrides]
    names = [name for word in words if "=" not in word for name in word.split(",")] or _USUAL
    settings = [word for word in words if "=" in word]
    shared = [word for word in settings if word.startswith(("model.width=", "train."))]
    configs = [load_config([f"model={name}", *settings]) for name in names if name != "blstm"]
    for config in configs:
        check_model(config)
    print(results_markdown(bench(load_config(["model=blstm", *shared]), configs), COLUMNS))
    print(f"One thread of {processor()}, float32, on 3.2 s sentences; inference in ONNX Runtime.")
