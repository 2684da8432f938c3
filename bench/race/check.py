"""The one checker. It judges every contestant's answer from its factors alone, in float64."""

import functools
import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from scipy.optimize import nnls
from scipy.sparse.linalg import svds
from scipy.special import xlogy
from scipy.stats import spearmanr
from sklearn.metrics import normalized_mutual_info_score
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

import exchange
from exchange import Array, Matrix, lines


@dataclass
class Verdict:
    ok: bool
    accuracy: str


def side(file: Path, k: int) -> Array:
    return np.fromfile(file).reshape(-1, k)


def factors(out: Path, a: Matrix, k: int) -> tuple[Array, Array]:
    """Return the answer for a matrix, or for a stack of them."""
    left, right = (np.fromfile(out / name) for name in ("left", "right"))
    *stack, rows, cols = a.shape
    if (left.size, right.size) != (np.prod([*stack, rows, k]), np.prod([*stack, cols, k])):
        raise ShapeError
    return left.reshape(*stack, rows, k), right.reshape(*stack, cols, k)


class ShapeError(Exception):
    """An answer has the wrong size, as when a solver found fewer than k triplets."""


def lengths(x: Array) -> Array:
    """Return the lengths of the columns, as a row."""
    return np.asarray(np.linalg.norm(x, axis=-2, keepdims=True))


class Triplets:
    """Judges an SVD or a PCA by its residuals, or with `loose` by its values."""

    def __init__(self, a: Matrix, k: int, tolerance: float, centre: bool, loose: bool) -> None:
        self.a, self.k, self.tolerance, self.centre, self.loose = a, k, tolerance, centre, loose
        # Small residuals do not prove that the values are the largest. But each answer that has them
        # bounds the true values from below, and later answers are held to that.
        self.known = np.sort(svds(a, k, rng=0, return_singular_vectors=False)) if loose else np.zeros(k)

    def centred(self, x: Array) -> Array:
        return x - x.mean(axis=0) if self.centre else x

    def __call__(self, out: Path) -> Verdict:
        left, v = factors(out, self.a, self.k)
        s = lengths(left)
        u, largest = left / s, s.max(axis=-1, keepdims=True)
        skew = np.max([np.abs(q.mT @ q - np.eye(self.k)).max() for q in (u, v)])
        if not skew <= (0.01 if self.loose else 100 * self.tolerance):
            return Verdict(False, f"orthogonality {skew:.0e}")
        av = self.centred(self.a @ v)
        if self.loose:
            # The vectors must bear the values out: u'Av cannot exceed what A holds.
            error = np.abs(np.sort([s[0], np.sum(u * av, axis=0)]) / self.known - 1).max()
            return Verdict(bool(error <= self.tolerance), f"values within {error:.2%}")
        both = av - left, (self.centred(u).mT @ self.a).mT - v * s
        residual = np.max([lengths(r) / largest for r in both])
        if not residual <= self.tolerance:
            return Verdict(False, f"residual {residual:.0e}")
        if np.any(np.sort(s) < self.known - 4 * self.tolerance * largest):
            return Verdict(False, "missed a value")
        self.known = np.maximum(self.known, np.sort(s))
        return Verdict(True, f"residual {residual:.0e}")


def squared_error(a: Matrix, w: Array, h: Array) -> float:
    squares = np.sum((a.data if sp.issparse(a) else a) ** 2)
    return float(squares - 2 * np.sum((a @ h) * w) + np.sum((w.mT @ w) * (h.mT @ h)))


class Objective:
    """Judges an NMF by its loss: "nmf" is |A - WH|^2, "masked" the same over the stored entries, and
    "kl" the generalised Kullback-Leibler divergence. The losses of a stack add up."""

    def __init__(self, a: Matrix, k: int, loss: str) -> None:
        self.a, self.k, self.loss = a, k, loss
        self.goal = np.inf

    @functools.cached_property
    def entries(self) -> Matrix:
        return sp.coo_array(self.a)

    def of(self, w: Array, h: Array) -> float:
        if not (w.min() >= 0 and h.min() >= 0):
            return np.inf
        if self.loss == "nmf":
            return squared_error(self.a, w, h)
        x = self.entries
        fitted = sum(wc[x.row] * hc[x.col] for wc, hc in zip(w.T.copy(), h.T.copy(), strict=True))
        if self.loss == "masked":
            return float(np.sum((x.data - fitted) ** 2))
        return float(np.sum(xlogy(x.data, x.data) - xlogy(x.data, fitted) - x.data) + w.sum(0) @ h.sum(0))

    def goal_from(self, best: float) -> float:
        """Return best plus 1% of itself or of its gain on the trivial fit, whichever is less."""
        w, h = self.a.sum(axis=-1)[..., None], self.a.sum(axis=-2)[..., None]
        trivial = self.of(w * (1 / w.sum() if self.loss == "kl" else 0), h)
        return best + 0.01 * min(best, max(trivial - best, 1e-6 * best))

    def __call__(self, out: Path) -> Verdict:
        objective = self.of(*factors(out, self.a, self.k))
        return Verdict(objective <= self.goal and objective < np.inf, f"objective {objective:.7g}")


class Weights:
    """Judges the W of new rows against scipy's exact solution of the same convex problem."""

    def __init__(self, a: Matrix, h: Array, l1: float, l2: float) -> None:
        self.a, self.h, self.l1, self.l2 = a, h, l1, l2
        root = np.linalg.cholesky(h @ h.T + l2 * np.eye(len(h)))
        targets = np.linalg.solve(root, (a @ h.T - l1 / 2).T).T
        exact = np.array([nnls(root.T, target)[0] for target in targets])
        self.least = self.of(exact)
        self.scale = min(self.least, self.of(0 * exact) - self.least)

    def of(self, w: Array) -> float:
        return squared_error(self.a, w, self.h.T) + float(self.l1 * w.sum() + self.l2 * np.sum(w**2))

    def __call__(self, out: Path) -> Verdict:
        w = side(out / "left", len(self.h))
        excess = (self.of(w) - self.least) / self.scale if w.min() >= 0 else np.inf
        return Verdict(excess <= 1e-4, f"excess {max(excess, 0):.0e}")


def close(got: Array, want: Array, tolerance: float) -> Verdict:
    error = np.abs(got - want).max() / np.abs(want).max() if got.shape == want.shape else np.inf
    return Verdict(bool(error <= tolerance), f"error {error:.0e}")


def equal(want: Array, out: Path) -> Verdict:
    return close(side(out / "left", want.shape[1]), want, 1e-10)


def product(a: Array, transposed: bool, k: int, tolerance: float, out: Path) -> Verdict:
    """Judge A B or A'B, where B is the top left corner of A, by its product with a random vector."""
    left, x = a.T if transposed else a, np.random.default_rng(0).standard_normal(k)
    return close(side(out / "left", k) @ x, left @ (a[: left.shape[1], :k] @ x), tolerance)


def reading(a: Matrix, out: Path) -> Verdict:
    """Judge a reader by the sums of the rows and the columns."""
    return close(
        np.concatenate(factors(out, a, 1))[:, 0], np.concatenate([a.sum(axis=1), a.sum(axis=0)]), 1e-12
    )


def scores(a: Matrix, folder: Path) -> Array:
    model = exchange.model(folder)
    return np.asarray((a - model["center"]) @ model["rotation"])


def folded(folder: Path, texts: str) -> Array:
    """Return the scaled vectors of a file of texts in the LSA of a folder."""
    model = exchange.model(folder)
    number = {term: t for t, term in enumerate(exchange.strings(model, "terms"))}
    vectors = []
    for text in lines(folder / texts):
        counts = Counter(number[word] for word in text.split() if word in number)
        weights = (1 + np.log(list(counts.values()))) * model["term_weights"][list(counts)]
        vectors.append(weights / np.linalg.norm(weights) @ model["term_vectors"][list(counts)])
    return np.array(vectors)


class Nearest:
    """Judges a search by the cosines of what it found, which must be the 10 greatest in order."""

    def __init__(self, folder: Path, words: bool) -> None:
        model = exchange.model(folder)
        if words:
            number = {term: t for t, term in enumerate(exchange.strings(model, "terms"))}
            asked = [number[word] for word in lines(folder / "queries")]
            units = normalize(model["vectors"].astype(np.float64))
            self.cosines = units[asked] @ units.T
            self.cosines[range(len(asked)), asked] = -2  # a word is not its own neighbour
        else:
            units = normalize(model["document_vectors"] * model["values"])
            self.cosines = normalize(folded(folder, "queries")) @ units.T
        self.best = np.sort(np.partition(self.cosines, -10)[:, -10:])[:, ::-1]

    def __call__(self, out: Path) -> Verdict:
        found = side(out / "left", 10).astype(int)
        if len(found) != len(self.best) or not np.diff(np.sort(found)).all():
            raise ShapeError
        return close(np.take_along_axis(self.cosines, found, 1), self.best, 1e-5)


class Quality:
    """Judges a text job, whose contestants each weigh words in their own way, by scores that must
    come within a tenth of the best so far."""

    def __init__(self, measure: Callable[[Path], dict[str, float]]) -> None:
        self.measure = measure
        self.best: dict[str, float] = {}

    def __call__(self, out: Path) -> Verdict:
        found = self.measure(out)
        self.best = {name: max(score, self.best.get(name, 0)) for name, score in found.items()}
        ok = all(score >= 0.9 * self.best[name] for name, score in found.items())
        return Verdict(ok, ", ".join(f"{name} {score:.3f}" for name, score in found.items()))


def documents(corpus: Path, task: str, k: int, out: Path) -> dict[str, float]:
    """Score the vectors of the documents against their labels."""
    labels = np.array([str(json.loads(line).get("label")) for line in lines(corpus)])
    x = side(out / "left", k)
    if len(x) != len(labels) or not np.isfinite(x).all():
        raise ShapeError
    if task == "themes":
        return {"NMI": normalized_mutual_info_score(labels, x.argmax(axis=1))}
    sample = np.arange(0, len(x), len(x) // 2500 + 1)
    nearest = NearestNeighbors(metric="cosine").fit(x).kneighbors(x[sample], 11, return_distance=False)
    return {"neighbours with the same label": float(np.mean(labels[nearest[:, 1:]] == labels[sample, None]))}


def word_vectors(tests: list[Path], out: Path) -> dict[str, float]:
    """Score word vectors by rank correlation with files of "word word similarity" lines."""
    text = dict(line.split(" ", 1) for line in lines(out / "vectors.txt")[1:])

    def unit(word: str) -> Array:
        v = np.array(text[word].split(), np.float64)
        return v / np.linalg.norm(v)

    found = {}
    for test in tests:
        pairs = [p for p in (line.lower().split() for line in lines(test)) if p[0] in text and p[1] in text]
        found[test.stem] = spearmanr([unit(a) @ unit(b) for a, b, _ in pairs], [float(p[2]) for p in pairs])[
            0
        ]
    return found
