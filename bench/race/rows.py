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
    "masked": "nmf of the entries that a sparse matrix stores",
    "nmf-default": "nmf with each side at its default settings",
    "kl-default": "kl with each side at its default settings",
    "gemm": "a dense matrix times k columns",
    "gemm-t": "its transpose times k columns",
    "lsa": "latent semantic analysis of a JSON Lines corpus",
    "themes": "NMF of a JSON Lines corpus",
    "wordvec": "word vectors of a text",
    "project-pca": "the scores of new rows in a fitted PCA",
    "project-nmf": "their weights in a fitted NMF, with the objective within 1e-4 of the least",
    "project-lsa": "the vectors of new texts in a fitted LSA",
    "search": "the 10 documents of an LSA nearest to each query",
    "similar": "the 10 word vectors nearest to each word, one word at a time",
    "save": "writing an LSA to a file",
    "load": "reading it back",
    "read-mtx": "reading a Matrix Market file",
    "read-csv": "reading a table of numbers",
}

FITTED = {  # the tasks on a fitted model, and the command that fits it
    "project-pca": "pca",
    "project-nmf": "nmf",
    "similar": "wordvec",
} | dict.fromkeys(("project-lsa", "search", "save", "load"), "lsa")

OPTIONS = {
    "k": "the rank",
    "goal": "the objective that nmf or kl must reach (default: from 100 iterations of each peer)",
    "target": "the ratio hoped for",
    "bits": "32 to work in float32",
    "transposed": "1 to factor the transpose in place",
    "threads": "the number of threads (default: all)",
    "many": "cut the rows into this many matrices, for svd or nmf to factor them all",
    "file": "csv, mtx or npy, for svd, pca or nmf to go from such a file to .npy files",
    "start": "1 to charge a peer for starting Python and importing numpy, as the command is for its start",
    "new": "how many rows, texts or queries a fitted model is given (default 1000)",
    "batch": "how many of those go into one call (default: all)",
    "l1": "project-nmf adds this times the sum of the weights to the squared error",
    "l2": "and this times the sum of their squares",
    "peers": "comma-separated names of the only peers to enter",
    "words": "the vocabulary of wordvec (default 30000)",
    "pairs": "comma-separated files of word pairs and their similarity, to score wordvec",
    "scaled": "NAME:FACTOR:N enters an unpackaged peer, as FACTOR times N iterations of scikit-learn",
}

ONLY_FOR = {
    "many": ["svd", "nmf"],
    "file": ["svd", "pca", "nmf"],
    "start": ["svd", "pca", "nmf"],
    "new": list(FITTED),
    "batch": ["project-pca", "project-nmf", "project-lsa", "search"],
    "l1": ["project-nmf"],
    "l2": ["project-nmf"],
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
        if unused := [option for option in options if task not in ONLY_FOR.get(option, TASKS)]:
            raise ValueError(f"{line!r} has an option that is not for {task}: {', '.join(unused)}")
        if not task.startswith("read") and not options.get("k", "").isdigit():
            raise ValueError(f"{line!r} needs k=RANK")
        return Row(task, source, options)

    def number(self, option: str, default: int = 0) -> int:
        return int(self.options.get(option, default))

    @property
    def name(self) -> str:
        """What tells this row from others in the stored results."""
        naming = "k", "bits", "transposed", "many", "file", "start", "new", "batch", "l1", "l2", "threads"
        shown = (f"{o}={self.options[o]}" for o in naming if o in self.options)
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
    if row.task in ("nmf", "kl", "masked"):
        return Contestant("lowrank", "go", None)
    return Contestant("lowrank", "go", [row.number("words", 30000) if row.task == "wordvec" else 0])


def peers(row: Row, shape: tuple[int, int], sparse: bool) -> list[Contestant]:
    """Return the peers with the likeliest winner first, since its time limits the others'."""

    def plain(*names: str) -> list[Contestant]:
        return [Contestant(name, "python", [0]) for name in names]

    learn, rcpp = Contestant("scikit-learn", "python", None), Contestant("RcppML", "R", None)
    match row.task:
        case "svd" if "many" in row.options:
            in_r = [peer for peer in svd_peers(row, shape, sparse) if peer.language == "R"]
            found = plain("numpy eigh", "numpy svd") + in_r
        case "svd" | "pca" | "fast":
            found = svd_peers(row, shape, sparse)
        case "nmf":
            found = [rcpp, learn] if "many" in row.options else [learn, rcpp]
        case "kl":
            found = [learn]
        case "masked":
            found = [rcpp]
        case "project-nmf":  # RcppML has no L2 penalty
            found = [learn] if "l2" in row.options else [Contestant("RcppML", "R", [0]), learn]
        case "wordvec" | "similar":
            found = [Contestant("gensim", "python", lowrank(row).ladder)]
        case "project-pca":
            found = plain("numpy", "scikit-learn")
        case "save" | "load":
            found = plain("pickle", "numpy savez")
        case task:
            name = {"gemm": "OpenBLAS", "gemm-t": "OpenBLAS", "read-mtx": "scipy", "read-csv": "pandas"}
            found = plain(name.get(task, "scikit-learn"))
    if "file" in row.options:  # R reads and writes these files far more slowly
        found = [peer for peer in found if peer.language == "python"]
    if "peers" in row.options:
        found = [peer for peer in found if peer.name in row.options["peers"].split(",")]
    return found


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
