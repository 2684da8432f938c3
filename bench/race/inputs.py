"""The input of a row, in the form that the workers read and the form that the checker does."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse as sp

import exchange
from exchange import Matrix
from rows import FITTED, Row

TEXT_COMMANDS = "lsa", "themes", "wordvec"


class Inputs:
    def __init__(self, scratch: Path, folders: list[Path]) -> None:
        """scratch holds the programs runner and lowrank."""
        self.scratch, self.folders = scratch, folders
        self.count = 0
        self.last: tuple[object, Path, Matrix] | None = None

    def find(self, name: str) -> Path:
        for folder in self.folders:
            if (folder / name).is_file():
                return (folder / name).resolve()
        raise FileNotFoundError(f"no {name} in {', '.join(map(str, self.folders))}")

    def prepare(self, row: Row) -> tuple[Path, Matrix]:
        """Return the path for the workers, and the matrix in float64 or None for a text."""
        form = FITTED.get(row.task), row.task in TEXT_COMMANDS, file_type(row)
        shaping = "bits", "transposed", *(("k", "new") if row.task in FITTED else ())
        key = row.source, form, [row.number(option) for option in shaping]
        if self.last is None or self.last[0] != key:
            # Workers keep the matrix that they loaded last, and know it by its path.
            shutil.rmtree(self.scratch / str(self.count), ignore_errors=True)
            self.count += 1
            folder = self.scratch / str(self.count)
            folder.mkdir()
            self.last = key, *self.make(row, folder)
        return self.last[1:]

    def make(self, row: Row, folder: Path) -> tuple[Path, Matrix]:
        seeded, text = ":" in Path(row.source).name, FITTED.get(row.task, row.task) in TEXT_COMMANDS
        source = folder / ("seeded.jsonl" if text else "seeded") if seeded else self.find(row.source)
        if seeded:
            subprocess.run([self.scratch / "runner", "generate", row.source, source], check=True)
        if text:
            return self.fit_texts(row, source, folder) if row.task in FITTED else source, None
        a = exchange.load(source) if seeded else read(source)
        if suffix := file_type(row):
            return source if source.suffix == f".{suffix}" else write(folder / f"matrix.{suffix}", a), a
        if row.task in FITTED:
            a = self.fit_rows(row, a, folder)
        exchange.save(folder / "matrix", a, row.number("bits", 64), bool(row.number("transposed")))
        a = exchange.load(folder / "matrix").astype(np.float64, copy=False)
        return folder if row.task in FITTED else folder / "matrix", a

    def fit(self, row: Row, old: Path) -> dict[str, Matrix]:
        options = "-k", row.options["k"], "--save", old.with_name("model.npz")
        subprocess.run(
            [self.scratch / "lowrank", FITTED[row.task], old, *options], check=True, capture_output=True
        )
        return exchange.model(old.parent)

    def fit_rows(self, row: Row, a: Matrix, folder: Path) -> Matrix:
        """Fit a model to all but the last rows, and return those."""
        new = row.number("new", 1000)
        a = sp.csr_array(a) if sp.issparse(a) else a
        model = self.fit(row, write(folder / ("old.mtx" if sp.issparse(a) else "old.npy"), a[:-new]))
        if "h" in model:
            exchange.save(folder / "features", model["h"])
        return a[-new:]

    def fit_texts(self, row: Row, corpus: Path, folder: Path) -> Path:
        """Fit a model to all but the last documents, and make texts and queries of those."""
        new, documents = row.number("new", 1000), exchange.lines(corpus)
        (folder / "old.jsonl").write_text("\n".join(documents[:-new]))
        terms = set(exchange.strings(self.fit(row, folder / "old.jsonl"), "terms"))
        # Every tokenizer agrees on such words.
        texts = [re.findall("[a-z]{2,}", json.loads(line)["text"].lower()) for line in documents[-new:]]
        length = 1 if row.task == "similar" else 6
        queries = [[word for word in words if word in terms][:length] for words in texts]
        (folder / "texts").write_text("".join(" ".join(words) + "\n" for words in texts))
        (folder / "queries").write_text("".join(" ".join(words) + "\n" for words in queries if words))
        return folder


def file_type(row: Row) -> str:
    """Return the type of the file that the contestants read while they are timed, if they do."""
    return row.task.removeprefix("read-") if row.task.startswith("read") else row.options.get("file", "")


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
        return path
    a = a.toarray() if sp.issparse(a) else a
    if path.suffix == ".npy":
        np.save(path, a)
    else:
        np.savetxt(path, a, "%.17g", ",", header=",".join(f"x{j}" for j in range(a.shape[1])), comments="")
    return path
