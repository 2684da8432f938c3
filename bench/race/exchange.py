"""What passes between the race and its workers.

A matrix is a folder of raw arrays, which Go, Python and R all read without a library. The file
`shape` holds "ROWS COLS BITS TRANSPOSED". `values` holds float64 by rows, and a sparse matrix has
`indptr` and `indices` as well, in int32. BITS is the precision to work in. If TRANSPOSED is 1, the
matrix meant is the transpose of the one stored.

A fitted model is a folder with lowrank's `model.npz` and what is new to it: a `matrix`, or `texts`
and `queries` with one on each line. An NMF also has its H as the matrix `features`.

An answer is the float64 files `left` and `right`, by rows, whose product left @ right.T is the fit.
Those of many matrices follow one another. A projection has only `left`, and so has a search, with
the positions of what it found for each query.
"""

import gzip
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

type Array = NDArray[np.float64]
type Matrix = Any  # an Array or a scipy.sparse.csr_array, which has no annotations


@dataclass
class Request:
    """One run. It travels as a line of these fields in order, with tabs between them."""

    who: str
    task: str
    path: Path  # of the input
    out: Path  # the folder for the answer
    k: int
    setting: float
    keep: int  # 1 if the answer is wanted
    many: int  # from here on, as in rows.OPTIONS, and 0 if not given
    batch: int
    l1: float
    l2: float


@dataclass
class Job:
    run: Callable[[], Any]  # what is timed
    answer: Callable[[Any], tuple[Any, ...]]  # makes left, or left and right, of what run returned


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


def lines(path: Path) -> list[str]:
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as f:
        return [line.rstrip("\n") for line in f]


def model(folder: Path) -> dict[str, Any]:
    with np.load(folder / "model.npz") as arrays:
        return dict(arrays)


def strings(model: dict[str, Any], name: str) -> list[str]:
    text = model[f"{name}_utf8"].tobytes()
    return [text[i:j].decode() for i, j in pairwise(model[f"{name}_offsets"].tolist())]
