"""Time and peak memory of each stage, each in a new process. Takes the arguments of `train`."""

import os
import subprocess
import sys
import time


def main() -> None:
    print("| stage | seconds | peak MB |\n| --- | --- | --- |")
    for stage in map(str, range(8)):
        command = [sys.executable, "-m", "dfsmn_tts", "train", *sys.argv[1:]]
        started = time.perf_counter()
        process = subprocess.Popen(
            [*command, "--stage", stage, "--stop-stage", stage], stdout=sys.stderr
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"stage {stage} failed")
        seconds, peak_mb = time.perf_counter() - started, usage.ru_maxrss / 1000
        print(f"| {stage} | {seconds:.0f} | {peak_mb:.0f} |", flush=True)


if __name__ == "__main__":
    main()
