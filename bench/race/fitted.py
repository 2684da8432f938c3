"""The Python peers' jobs on a fitted model. inputs.py fits it, so it is the same for everyone."""

import functools
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.decomposition import NMF, PCA, TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer

import exchange
from exchange import Array, Job, Request

TOP = 10

type Arrays = dict[str, Any]  # those of a model file

load = functools.lru_cache(maxsize=2)(exchange.load)


def batched(r: Request, call: Callable[[Any], Any], items: Any) -> Job:  # noqa: ANN401 (a list or a matrix)
    count = len(items) if isinstance(items, list) else items.shape[0]
    size = r.batch or count
    batches = [items[i : i + size] for i in range(0, count, size)]
    return Job(lambda: [call(batch) for batch in batches], lambda parts: (np.vstack(parts),))


def project_pca(r: Request) -> Job:
    model, x = exchange.model(r.path), load(r.path / "matrix")
    rotation, centre = model["rotation"], model["center"]
    if r.who == "numpy":
        shift = centre @ rotation
        return batched(r, lambda rows: rows @ rotation - shift, x)
    pca = PCA(r.k)
    pca.components_, pca.mean_, pca.explained_variance_ = rotation.T, centre, model["sdev"] ** 2
    return batched(r, pca.transform, x)


def project_nmf(r: Request) -> Job:
    x = load(r.path / "matrix")
    # scikit-learn halves the squared error and the L2 penalty, and multiplies alpha by the columns.
    both = r.l1 / 2 + r.l2
    penalty = {"alpha_W": both / x.shape[1], "l1_ratio": r.l1 / 2 / both} if both else {}
    nmf = NMF(r.k, max_iter=int(r.setting), tol=0, **penalty)
    nmf.components_ = load(r.path / "features")
    return batched(r, nmf.transform, x)


def unit_rows(x: Array) -> NDArray[np.float32]:
    return (x / np.maximum(np.linalg.norm(x, axis=1, keepdims=True), 1e-300)).astype(np.float32)


class Space:
    """An LSA as a user of scikit-learn holds it."""

    def __init__(self, model: Arrays) -> None:
        self.weights = TfidfVectorizer(sublinear_tf=True, vocabulary=exchange.strings(model, "terms"))
        self.weights.idf_ = model["term_weights"]
        self.svd = TruncatedSVD(len(model["values"]))
        self.svd.components_ = model["term_vectors"].T  # in the order that spares the product a copy
        self.ids = exchange.strings(model, "ids")
        self.documents = model["document_vectors"] * model["values"]

    def project(self, texts: list[str]) -> Array:
        return np.asarray(self.svd.transform(self.weights.transform(texts)))

    @functools.cached_property
    def units(self) -> NDArray[np.float32]:
        return unit_rows(self.documents)

    def search(self, queries: list[str]) -> NDArray[np.intp]:
        found = []
        vectors = self.project(queries).astype(np.float32)
        for i in range(0, len(vectors), 128):  # so that the scores stay in the cache
            scores = vectors[i : i + 128] @ self.units.T
            top = np.argpartition(scores, -TOP)[:, -TOP:]
            found.append(np.take_along_axis(top, np.argsort(-np.take_along_axis(scores, top, 1)), 1))
        return np.vstack(found)


@functools.lru_cache(maxsize=1)
def space(folder: Path) -> Space:
    return Space(exchange.model(folder))


def similar(r: Request) -> Job:
    from gensim.models import KeyedVectors

    model = exchange.model(r.path)
    vectors = KeyedVectors(r.k)
    vectors.add_vectors(exchange.strings(model, "terms"), model["vectors"])
    vectors.fill_norms()
    words = exchange.lines(r.path / "queries")
    return Job(
        lambda: [vectors.most_similar(word, topn=TOP) for word in words],
        lambda found: ([[vectors.key_to_index[word] for word, _ in top] for top in found],),
    )


def storage(r: Request) -> Job:
    """Save or load a model that is ready to use. The answer is a search of what was loaded."""
    file, arrays = r.out / "saved", exchange.model(r.path)
    fitted = Space(arrays)

    def save() -> None:
        with file.open("xb") as f:
            if r.who == "pickle":
                pickle.dump(fitted, f, protocol=5)
            else:
                np.savez(f, **arrays)

    def restore() -> Space:
        with file.open("rb") as f:
            return pickle.load(f) if r.who == "pickle" else Space(dict(np.load(f)))

    queries = exchange.lines(r.path / "queries")
    file.unlink(missing_ok=True)
    if r.task == "save":
        return Job(save, lambda _: (restore().search(queries),))
    save()
    return Job(restore, lambda loaded: (loaded.search(queries),))


def job(r: Request) -> Job:
    if r.task == "project-lsa":
        return batched(r, space(r.path).project, exchange.lines(r.path / "texts"))
    if r.task == "search":
        return batched(r, space(r.path).search, exchange.lines(r.path / "queries"))
    jobs = {"project-pca": project_pca, "project-nmf": project_nmf, "similar": similar}
    return jobs.get(r.task, storage)(r)
