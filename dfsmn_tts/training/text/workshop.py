"""Where a text recipe builds its models: beside the bundled ones, and over them only if asked."""

import argparse
from pathlib import Path

from dfsmn_tts.files import ASSETS, write_bytes, write_text


class Workshop:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.folder: Path = arguments.work
        self._results_file: Path | None = arguments.install

    @staticmethod
    def add_arguments(parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--work", type=Path, required=True)
        install = "replace the bundled models, and this file of their results"
        parser.add_argument("--install", type=Path, metavar="RESULTS", help=install)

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

    def report(self, results: str) -> None:
        for path in filter(None, [self.folder / "RESULTS.md", self._results_file]):
            write_text(path, results)
