"""Keeps a short run short."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def loading() -> Iterator[None]:
    """Around imports, and the loading of what lasts as long as the process."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # they only spin on our small products
    gc.disable()  # searching the modules for garbage, now and at exit, is a tenth of a short run
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
