"""Train several models on one corpus, and compare them."""

import argparse

from dfsmn_tts.cli.train import add_experiment_arguments, experiment_options

add_arguments = add_experiment_arguments


def run(arguments: argparse.Namespace) -> None:
    from dfsmn_tts.comparison.runs import compare

    compare(arguments.corpus, arguments.out, arguments.overrides, experiment_options(arguments))
    print(f"See {arguments.out / 'report.html'}")
