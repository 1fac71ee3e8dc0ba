"""Two workarounds that keep NumPy fast on arrays of a second of speech."""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

_UNSHARED_PRODUCT = 2**18  # multiply-adds


def small_product(rows: NDArray, matrix: NDArray) -> NDArray:
    """`rows @ matrix`, as a stack of products too small for OpenBLAS to share among threads.

    On a busy computer, its threads wait for each other far longer than they work.
    """
    height = 2 ** max(0, int(math.log2(_UNSHARED_PRODUCT / matrix.size)))  # others are slower
    stack = np.zeros((-(-len(rows) // height), height, rows.shape[1]), rows.dtype)
    stack.reshape(-1, rows.shape[1])[: len(rows)] = rows
    return (stack @ matrix).reshape(-1, matrix.shape[1])[: len(rows)]


@cache
def keep_freed_memory(megabytes: int = 8) -> None:
    """glibc holds on to freed memory up to twice the largest block freed so far (see mallopt(3)).

    Below that, each array goes back to the system, and a third of the time is page faults.
    """
    np.empty(megabytes * 2**20, np.uint8)
