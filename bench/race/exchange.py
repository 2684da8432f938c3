"""Matrices as folders of raw arrays, which Go, Python and R all read without a library.

The file `shape` holds "ROWS COLS BITS TRANSPOSED". `values` holds float64 by rows, and a sparse
matrix has `indptr` and `indices` as well, in int32. BITS is the precision to work in. If TRANSPOSED
is 1, the matrix meant is the transpose of the one stored.

An answer is the float64 files `left` and `right`, by rows, whose product left @ right.T is the fit.
"""

from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

type Array = NDArray[np.float64]
type Matrix = Any  # an Array or a scipy.sparse.csr_array, which has no annotations


def save(folder: Path, a: Matrix, bits: int = 64, transposed: bool = False) -> None:
    folder.mkdir()
    (folder / "shape").write_text(f"{a.shape[0]} {a.shape[1]} {bits} {int(transposed)}\n")
    if sp.issparse(a):
        a = sp.csr_array(a)
        a.sum_duplicates()
        a.indptr.astype(np.int32).tofile(folder / "indptr")
        a.indices.astype(np.int32).tofile(folder / "indices")
        a = a.data
    np.asarray(a, f"float{bits}").astype(np.float64, copy=False).tofile(folder / "values")


def load(folder: Path) -> Matrix:
    rows, cols, bits, transposed = map(int, (folder / "shape").read_text().split())
    values = np.fromfile(folder / "values").astype(f"float{bits}", copy=False)
    if (folder / "indptr").exists():
        indices, indptr = (np.fromfile(folder / name, np.int32) for name in ("indices", "indptr"))
        a = sp.csr_array((values, indices, indptr), shape=(rows, cols))
    else:
        a = values.reshape(rows, cols)
    return a.T if transposed else a
