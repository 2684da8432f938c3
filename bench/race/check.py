"""The one checker. It judges every contestant's answer from its factors alone, in float64."""

import functools
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import svds
from scipy.special import xlogy
from scipy.stats import spearmanr
from sklearn.metrics import normalized_mutual_info_score
from sklearn.neighbors import NearestNeighbors

from exchange import Array, Matrix
from peers import lines


@dataclass
class Verdict:
    ok: bool
    accuracy: str


def factors(out: Path, k: int) -> tuple[Array, Array]:
    return np.fromfile(out / "left").reshape(-1, k), np.fromfile(out / "right").reshape(-1, k)


class Triplets:
    """Judges an SVD or a PCA by its residuals, or with `loose` by its values."""

    def __init__(self, a: Matrix, k: int, tolerance: float, centre: bool, loose: bool) -> None:
        self.a, self.k, self.tolerance, self.centre, self.loose = a, k, tolerance, centre, loose
        # Small residuals do not prove that the values are the largest. But each answer that has them
        # bounds the true values from below, and later answers are held to that.
        self.known = np.sort(svds(a, k, rng=0, return_singular_vectors=False))[::-1] if loose else np.zeros(k)

    def centred(self, x: Array) -> Array:
        return x - x.mean(axis=0) if self.centre else x

    def __call__(self, out: Path) -> Verdict:
        left, v = factors(out, self.k)
        if left.shape[0] != self.a.shape[0] or v.shape[0] != self.a.shape[1]:
            return Verdict(False, "fewer than k triplets")
        s = np.linalg.norm(left, axis=0)
        u = left / s
        skew = np.max([np.abs(q.T @ q - np.eye(self.k)).max() for q in (u, v)])
        if not skew <= max(100 * self.tolerance if not self.loose else 0.01, 1e-6):
            return Verdict(False, f"orthogonality {skew:.0e}")
        av, descending = self.centred(self.a @ v), np.sort(s)[::-1]
        if self.loose:
            # The vectors must bear the values out: u'Av cannot exceed what A holds.
            attained = np.sort(np.sum(u * av, axis=0))[::-1]
            error = np.abs(np.stack([descending, attained]) / self.known - 1).max()
            return Verdict(bool(error <= self.tolerance), f"values within {error:.2%}")
        sides = av - left, self.a.T @ self.centred(u) - v * s
        residual = np.max([np.linalg.norm(r, axis=0).max() for r in sides]) / s.max()
        if not residual <= self.tolerance:
            return Verdict(False, f"residual {residual:.0e}")
        if np.any(descending < self.known - 4 * self.tolerance * s.max()):
            return Verdict(False, "missed a value")
        self.known = np.maximum(self.known, descending)
        return Verdict(True, f"residual {residual:.0e}")


class Objective:
    """Judges an NMF by |A - WH|^2, or by the generalised Kullback-Leibler divergence."""

    def __init__(self, a: Matrix, k: int, kl: bool) -> None:
        self.a, self.k, self.kl = a, k, kl
        self.goal = np.inf

    @functools.cached_property
    def entries(self) -> Matrix:
        return sp.coo_array(self.a)

    def of(self, w: Array, h: Array) -> float:
        if not (w.min() >= 0 and h.min() >= 0):
            return np.inf
        if not self.kl:
            squares = np.sum((self.a.data if sp.issparse(self.a) else self.a) ** 2)
            return float(squares - 2 * np.sum((self.a @ h) * w) + np.sum((w.T @ w) * (h.T @ h)))
        x = self.entries
        fitted = sum(wc[x.row] * hc[x.col] for wc, hc in zip(w.T.copy(), h.T.copy(), strict=True))
        return float(np.sum(xlogy(x.data, x.data) - xlogy(x.data, fitted) - x.data) + w.sum(0) @ h.sum(0))

    def goal_from(self, best: float) -> float:
        """Return best plus 1% of itself or of its gain on the trivial fit, whichever is less."""
        w, h = self.a.sum(axis=1)[:, None], self.a.sum(axis=0)[:, None]
        trivial = self.of(w * (1 / w.sum() if self.kl else 0), h)
        return best + 0.01 * min(best, max(trivial - best, 1e-6 * best))

    def __call__(self, out: Path) -> Verdict:
        objective = self.of(*factors(out, self.k))
        return Verdict(objective <= self.goal and objective < np.inf, f"objective {objective:.7g}")


def close(got: Array, want: Array, tolerance: float) -> Verdict:
    error = np.abs(got - want).max() / np.abs(want).max() if got.shape == want.shape else np.inf
    return Verdict(bool(error <= tolerance), f"error {error:.0e}")


def product(a: Array, transposed: bool, k: int, tolerance: float, out: Path) -> Verdict:
    """Judge A B or A'B, where B is the top left corner of A, by its product with a random vector."""
    left, x = a.T if transposed else a, np.random.default_rng(0).standard_normal(k)
    return close(factors(out, k)[0] @ x, left @ (a[: left.shape[1], :k] @ x), tolerance)


def reading(a: Matrix, out: Path) -> Verdict:
    """Judge a reader by the sums of the rows and the columns."""
    return close(np.concatenate(factors(out, 1))[:, 0], np.concatenate([a.sum(axis=1), a.sum(axis=0)]), 1e-12)


def documents(corpus: Path, task: str, k: int, out: Path) -> Verdict:
    """Score the vectors of the documents against their labels."""
    labels = np.array([str(json.loads(line).get("label")) for line in lines(corpus)])
    x = np.fromfile(out / "left").reshape(-1, k)
    if len(x) != len(labels) or not np.isfinite(x).all():
        return Verdict(False, "not a finite vector for each document")
    if task == "themes":
        return Verdict(True, f"NMI {normalized_mutual_info_score(labels, x.argmax(axis=1)):.3f}")
    sample = np.arange(0, len(x), len(x) // 2500 + 1)
    nearest = NearestNeighbors(metric="cosine").fit(x).kneighbors(x[sample], 11, return_distance=False)
    return Verdict(
        True, f"{np.mean(labels[nearest[:, 1:]] == labels[sample, None]):.1%} of neighbours share a label"
    )


def word_vectors(tests: list[Path], out: Path) -> Verdict:
    """Score word vectors by rank correlation with files of "word word similarity" lines."""
    text = dict(line.split(" ", 1) for line in lines(out / "vectors.txt")[1:])

    def unit(word: str) -> Array:
        v = np.array(text[word].split(), np.float64)
        return v / np.linalg.norm(v)

    scores = []
    for test in tests:
        pairs = [p for p in (line.lower().split() for line in lines(test)) if p[0] in text and p[1] in text]
        rho = spearmanr([unit(a) @ unit(b) for a, b, _ in pairs], [float(p[2]) for p in pairs]).statistic
        scores.append(f"{test.stem} {rho:.3f}")
    return Verdict(True, ", ".join(scores) or f"{len(text)} words")
