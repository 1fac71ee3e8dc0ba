"""Timing, in seconds of speech for each second of one thread's work."""

import platform
import re
import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path


def times_real_time[Item](
    speak: Callable[[Item], float], items: Sequence[Item], passes: int = 3
) -> float:
    """The best of `passes` over `items`. `speak` returns the seconds of speech that it made."""
    best = 0.0
    for _ in range(passes):
        started = time.perf_counter()
        seconds = sum(map(speak, items))
        best = max(best, seconds / (time.perf_counter() - started))
    return best


def median_wait_ms[Item](start: Callable[[Item], object], items: Sequence[Item]) -> float:
    waits = []
    for item in items:
        started = time.perf_counter()
        start(item)
        waits.append(time.perf_counter() - started)
    return 1000 * statistics.median(waits)


def processor() -> str:
    """Its name, and the features that speed depends on."""
    path = Path("/proc/cpuinfo")
    listing = path.read_text() if path.exists() else ""
    found = re.search(r"model name\s*: (.*)", listing)
    name = found[1] if found else platform.processor() or platform.machine()
    features = set(re.findall(r"\b(?:avx2|avx512f|avx\w*vnni|a\w+_bf16|asimddp)\b", listing))
    return f"{name} ({', '.join(sorted(features))})" if features else name
