"""The input of a row, in the form that the workers read and the form that the checker does."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse as sp

import exchange
from exchange import Matrix
from rows import Row


class Inputs:
    def __init__(self, runner: Path, scratch: Path, folders: list[Path]) -> None:
        self.runner, self.scratch, self.folders = runner, scratch, folders
        self.count = 0
        self.last: tuple[str, Path, Matrix] | None = None

    def find(self, name: str) -> Path:
        for folder in self.folders:
            if (folder / name).is_file():
                return (folder / name).resolve()
        raise FileNotFoundError(f"no {name} in {', '.join(map(str, self.folders))}")

    def prepare(self, row: Row) -> tuple[Path, Matrix]:
        """Return the path for the workers, and the matrix in float64 or None for a text."""
        form = row.task if row.task.startswith("read") else ""
        key = f"{row.source} {form} {row.number('bits')} {row.number('transposed')}"
        if self.last is None or self.last[0] != key:
            # Workers keep the matrix that they loaded last, and know it by its path.
            shutil.rmtree(self.scratch / str(self.count), ignore_errors=True)
            self.count += 1
            folder = self.scratch / str(self.count)
            folder.mkdir()
            self.last = key, *self.make(row, folder)
        return self.last[1:]

    def make(self, row: Row, folder: Path) -> tuple[Path, Matrix]:
        seeded, text = ":" in Path(row.source).name, row.task in ("lsa", "themes", "wordvec")
        source = folder / ("seeded.jsonl" if text else "seeded") if seeded else self.find(row.source)
        if seeded:
            subprocess.run([self.runner, "generate", row.source, source], check=True)
        if text:
            return source, None
        a = exchange.load(source) if seeded else read(source)
        if row.task.startswith("read"):
            suffix = "." + row.task.removeprefix("read-")
            return source if source.suffix == suffix else write(folder / f"matrix{suffix}", a), a
        exchange.save(folder / "matrix", a, row.number("bits", 64), bool(row.number("transposed")))
        return folder / "matrix", exchange.load(folder / "matrix").astype(np.float64, copy=False)


def read(path: Path) -> Matrix:
    match path.suffixes:
        case [*_, ".npy"]:
            return np.load(path)
        case [*_, ".npz"]:
            return sp.csr_array(sp.load_npz(path))
        case [*_, ".mtx"] | [*_, ".mtx", ".gz"]:
            return scipy.io.mmread(path, spmatrix=False)
        case [*_, ".csv"]:
            return np.loadtxt(path, delimiter=",", skiprows=1)
    raise ValueError(
        f"{path}: a matrix must be .npy, .npz, .mtx, .mtx.gz, or .csv with a header and no labels"
    )


def write(path: Path, a: Matrix) -> Path:
    if path.suffix == ".mtx":
        scipy.io.mmwrite(path, sp.coo_array(a))
    else:
        header = ",".join(f"x{j}" for j in range(a.shape[1]))
        np.savetxt(path, a.toarray() if sp.issparse(a) else a, "%.17g", ",", header=header, comments="")
    return path
