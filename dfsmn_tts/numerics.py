"""Two workarounds that keep NumPy fast on arrays of a second of speech."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

_ROWS, _COLUMNS = 32, 64


class TiledMatrix:
    """`rows @ this`, as products too small for OpenBLAS to share among threads, less their zeros.

    On a busy computer, its threads wait for each other far longer than they work.
    """

    __array_ufunc__ = None  # or NumPy would not leave `@` to us

    def __init__(self, matrix: NDArray) -> None:
        self._width, self._tiles = matrix.shape[1], []
        for first in range(0, self._width, _COLUMNS):
            columns = slice(first, first + _COLUMNS)
            used = np.flatnonzero(matrix[:, columns].any(axis=1))
            inputs = slice(used[0], used[-1] + 1) if len(used) else slice(0)
            self._tiles.append((inputs, columns, matrix[inputs, columns].copy()))

    def __rmatmul__(self, rows: NDArray) -> NDArray:
        stack = np.zeros((-(-len(rows) // _ROWS), _ROWS, rows.shape[1]), rows.dtype)
        stack.reshape(-1, rows.shape[1])[: len(rows)] = rows
        product = np.empty((len(stack), _ROWS, self._width), rows.dtype)
        for inputs, columns, tile in self._tiles:
            np.matmul(stack[..., inputs], tile, out=product[..., columns])
        return product.reshape(-1, self._width)[: len(rows)]


@cache
def keep_freed_memory(megabytes: int = 8) -> None:
    """glibc holds on to freed memory up to twice the largest block freed so far (see mallopt(3)).

    Below that, each array goes back to the system, and a third of the time is page faults.
    """
    np.empty(megabytes * 2**20, np.uint8)
