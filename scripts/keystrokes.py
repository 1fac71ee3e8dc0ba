"""The waits of the Speech Dispatcher module, from the daemon's side of its pipes. For Linux."""

import re
import statistics
import string
import subprocess
import sys
import time
from pathlib import Path

import peers

from dfsmn_tts.evaluation.tables import markdown

_INTERRUPTED = 1000


class Module:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin
        assert process.stdout
        self._input, self._output, self._pid = process.stdin, process.stdout, process.pid

    def ask(self, lines: str, *endings: bytes) -> float:
        """The milliseconds until a line that starts with one of `endings`."""
        started = time.perf_counter()
        self._input.write(lines.encode())
        self._input.flush()
        while not self._output.readline().startswith(endings):
            pass
        return 1000 * (time.perf_counter() - started)

    def stop(self) -> float:
        return self.ask("STOP\n", b"702 ", b"703 ")

    def megabytes(self) -> float:
        return (
            int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{self._pid}/status").read_text())[0])
            / 1000
        )


def main() -> None:
    command = [sys.executable, "-m", "dfsmn_tts", "speechd"]
    sentences = peers.sentences("sentences_en.txt", "sentences_en_more.txt")
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        module, keys, starts, stops, sizes = Module(process), [], [], [], []
        module.ask("INIT\n", b"299 ")
        for key in string.printable[:94].replace(".", ""):
            keys.append(module.ask(f"KEY\n{key}\n.\n", b"705 "))
            module.stop()
        for number in range(_INTERRUPTED):
            text = " ".join((sentences * 2)[number % len(sentences) :][:4])
            starts.append(module.ask(f"SPEAK\n<speak>{text}</speak>\n.\n", b"705 "))
            stops.append(module.stop())
            sizes.append(module.megabytes())
        module.ask("QUIT\n", b"210 ")
    waits = {"a key's first samples": keys, "a paragraph's first samples": starts, "a stop": stops}
    rows = [[name, f"{statistics.median(ms):.1f}", f"{max(ms):.1f}"] for name, ms in waits.items()]
    print(markdown(["wait for", "median, ms", "longest, ms"], rows))
    print(f"{sizes[200]:.1f} MB after 200 interrupted messages, {sizes[-1]:.1f} after {len(sizes)}")


if __name__ == "__main__":
    main()
