"""Where a text recipe builds its models: beside the bundled ones, and over them only if asked."""

import argparse
import logging
from pathlib import Path

import torch

from dfsmn_tts.files import ASSETS, write_bytes, write_text


class Workshop:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        self.folder: Path = arguments.work
        self._results_file: Path | None = arguments.install

    @classmethod
    def from_command_line(cls, parser: argparse.ArgumentParser) -> Workshop:
        """Also starts the log, and keeps to one thread so that results repeat."""
        parser.add_argument("--work", type=Path, required=True)
        install = "replace the bundled models, and this file of their results"
        parser.add_argument("--install", type=Path, metavar="RESULTS", help=install)
        logging.basicConfig(format="%(message)s")
        logging.getLogger("dfsmn_tts").setLevel(logging.INFO)
        torch.set_num_threads(1)
        return cls(parser.parse_args())

    def path_for(self, bundled: Path) -> Path:
        path = self.folder / "assets" / bundled.relative_to(ASSETS)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def finish(self, bundled: Path) -> None:
        """For a file or a folder that has been built."""
        if not self._results_file:
            return
        built = self.path_for(bundled)
        for path in built.iterdir() if built.is_dir() else [built]:
            write_bytes(bundled / path.relative_to(built), path.read_bytes())

    def report(self, results: str, name: str = "RESULTS.md") -> None:
        for path in filter(None, [self.folder / name, self._results_file]):
            write_text(path, results)
