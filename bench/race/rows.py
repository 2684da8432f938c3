"""What is raced: the rows, and the peers that enter each with the settings they may choose from."""

import shlex
from dataclasses import dataclass
from pathlib import Path

TASKS = {
    "svd": "truncated SVD, every residual within 1e-8 of the largest value (1e-4 in float32)",
    "fast": "truncated SVD, every value within 1%",
    "pca": "principal components, as accurate as svd",
    "nmf": "NMF by squared error, to a goal",
    "kl": "NMF by Kullback-Leibler divergence, to a goal",
    "nmf-default": "nmf with each side at its default settings",
    "kl-default": "kl with each side at its default settings",
    "gemm": "a dense matrix times k columns",
    "gemm-t": "its transpose times k columns",
    "lsa": "latent semantic analysis of a JSON Lines corpus",
    "themes": "NMF of a JSON Lines corpus",
    "wordvec": "word vectors of a text",
    "read-mtx": "reading a Matrix Market file",
    "read-csv": "reading a table of numbers",
}

OPTIONS = {
    "k": "the rank",
    "goal": "the objective that nmf or kl must reach (default: from 100 iterations of each peer)",
    "target": "the ratio hoped for",
    "bits": "32 to work in float32",
    "transposed": "1 to factor the transpose in place",
    "threads": "the number of threads (default: all)",
    "peers": "comma-separated names of the only peers to enter",
    "words": "the vocabulary of wordvec (default 30000)",
    "pairs": "comma-separated files of word pairs and their similarity, to score wordvec",
    "scaled": "NAME:FACTOR:N enters an unpackaged peer, as FACTOR times N iterations of scikit-learn",
}


@dataclass
class Row:
    """A line such as "svd text:2000x5000 k=10 target=3"."""

    task: str
    source: str
    options: dict[str, str]

    @staticmethod
    def parse(line: str) -> "Row":
        match shlex.split(line):
            case [task, source, *rest] if task in TASKS and all("=" in word for word in rest):
                options = dict(word.split("=", 1) for word in rest)
            case _:
                raise ValueError(
                    f"{line!r} is not TASK INPUT NAME=VALUE... with a task among {', '.join(TASKS)}"
                )
        if unknown := options.keys() - OPTIONS.keys():
            raise ValueError(f"{line!r} has an unknown option: {', '.join(unknown)}")
        if not task.startswith("read") and not options.get("k", "").isdigit():
            raise ValueError(f"{line!r} needs k=RANK")
        return Row(task, source, options)

    def number(self, option: str, default: int = 0) -> int:
        return int(self.options.get(option, default))

    @property
    def name(self) -> str:
        """What tells this row from others in the stored results."""
        shown = (
            f"{o}={self.options[o]}" for o in ("k", "bits", "transposed", "threads") if o in self.options
        )
        return " ".join([self.task, Path(self.source).name, *shown])

    @property
    def tolerance(self) -> float:
        if self.task.startswith("gemm"):
            return 1e-4 if self.number("bits") == 32 else 1e-12
        return 1e-2 if self.task == "fast" else 1e-4 if self.number("bits") == 32 else 1e-8


def read(path: Path) -> list[Row]:
    return [Row.parse(line) for line in path.read_text().splitlines() if line.strip() and line[0] != "#"]


@dataclass
class Contestant:
    name: str
    language: str
    ladder: list[float] | None  # its settings, cheapest first, or None for a count of iterations


def lowrank(row: Row) -> Contestant:
    return Contestant(
        "lowrank",
        "go",
        None if row.task in ("nmf", "kl") else [row.number("words", 30000) * (row.task == "wordvec")],
    )


def peers(row: Row, shape: tuple[int, int], sparse: bool) -> list[Contestant]:
    """Return the peers with the likeliest winner first, since its time limits the others'."""
    match row.task:
        case "svd" | "pca" | "fast":
            return svd_peers(row, shape, sparse)
        case "nmf":
            return [Contestant("scikit-learn", "python", None), Contestant("RcppML", "R", None)]
        case "kl":
            return [Contestant("scikit-learn", "python", None)]
        case "wordvec":
            return [Contestant("gensim", "python", lowrank(row).ladder)]
    name = {"gemm": "OpenBLAS", "gemm-t": "OpenBLAS", "read-mtx": "scipy", "read-csv": "pandas"}
    return [Contestant(name.get(row.task, "scikit-learn"), "python", [0])]


def svd_peers(row: Row, shape: tuple[int, int], sparse: bool) -> list[Contestant]:
    k, fast = row.number("k"), row.task == "fast"

    def tolerances(*factors: float) -> list[float]:
        return (
            [0.9, 0.3, 0.1, 0.03, 1e-2, 1e-3, 1e-5]
            if fast
            else [float(f"{f * row.tolerance:.0e}") for f in factors]
        )

    found = [
        Contestant("PROPACK", "python", tolerances(1, 1e-2, 1e-4, 0)),
        Contestant("RSpectra", "R", tolerances(1e4, 1e3, 100, 10, 1, 1e-2)),
        Contestant("irlba", "R", tolerances(10, 1, 1e-2)),
        Contestant("ARPACK", "python", tolerances(1e4, 1e3, 100, 10, 1, 1e-2)),
    ]
    if sparse and k <= 50:
        found.insert(0, found.pop(1))
    if fast:
        found += [Contestant(f"scikit-learn randomized{kind}", "python", None) for kind in ("", " wide")]
    if row.task == "pca" and shape[1] <= 4000:
        found.insert(0, Contestant("scikit-learn covariance", "python", [0]))
    if (shape[0] * shape[1] * min(shape) <= 2e10 and 20 * k >= min(shape)) or shape[0] * shape[1] <= 1e5:
        found.insert(0, Contestant("LAPACK", "python", [0]))
    return found
