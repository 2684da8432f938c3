"""The Python peers. race.py starts this program and speaks to it as workers.py describes."""

import functools
import gzip
import json
import re
import sys
import time
import warnings
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.linalg
import scipy.sparse as sp
from scipy.sparse.linalg import aslinearoperator, svds
from sklearn.decomposition import NMF, PCA, TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_info

import exchange
from exchange import Matrix

type Job = Callable[[], tuple[Any, ...]]  # what is timed; it gives U, s and V', or two factors

load = functools.lru_cache(maxsize=1)(exchange.load)


def centred(a: Matrix) -> Matrix:
    mean = a.mean(axis=0)
    if not sp.issparse(a):
        return a - mean
    return aslinearoperator(a) - aslinearoperator(np.ones((a.shape[0], 1), a.dtype)) @ aslinearoperator(
        mean[None]
    )


def fit(model: Any, a: Matrix) -> tuple[Any, ...]:  # noqa: ANN401 (scikit-learn has no annotations)
    return model.fit_transform(a), model.components_


def matrix_job(peer: str, task: str, a: Matrix, k: int, setting: float) -> Job:
    prepared = centred if task == "pca" else lambda x: x
    match peer:
        case "PROPACK" | "ARPACK":
            # scipy squares tol. For PROPACK maxiter is the workspace, too small by default for a small k.
            options = {"tol": setting**0.5, "maxiter": max(10 * k, 400) if peer == "PROPACK" else None}
            return lambda: svds(prepared(a), k, solver=peer.lower(), rng=0, **options)
        case "LAPACK":
            return lambda: scipy.linalg.svd(
                prepared(a.toarray() if sp.issparse(a) else a), full_matrices=False
            )
        case "scikit-learn randomized" | "scikit-learn randomized wide":
            extra = max(20, k // 2) if peer.endswith("wide") else 10
            return lambda: randomized_svd(a, k, n_oversamples=extra, n_iter=int(setting), random_state=0)
        case "scikit-learn covariance":
            return lambda: fit(PCA(k, svd_solver="covariance_eigh"), a)
        case "scikit-learn":
            loss = {"solver": "mu", "beta_loss": "kullback-leibler"} if task.startswith("kl") else {}
            limit = {"max_iter": int(setting), "tol": 0} if setting else {}
            return lambda: fit(NMF(k, random_state=0, **loss, **limit), a)
        case "OpenBLAS":
            left = a.T if task == "gemm-t" else a
            right = np.ascontiguousarray(a[: left.shape[1], :k])
            product = np.ones((left.shape[0], k), a.dtype)  # its pages are mapped before the clock starts
            return lambda: (np.matmul(left, right, out=product), right.T)
    raise ValueError(f"unknown peer {peer}")


def lines(path: Path) -> list[str]:
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as f:
        return list(f)


def text_job(task: str, path: Path, k: int) -> Job:
    model = TruncatedSVD(k, random_state=0) if task == "lsa" else NMF(k, random_state=0)
    weights = TfidfVectorizer(sublinear_tf=True, stop_words="english", min_df=2)
    return lambda: fit(model, weights.fit_transform(json.loads(line)["text"] for line in lines(path)))


def word_vector_job(path: Path, k: int, words: int, out: Path) -> Job:
    from gensim.models import Word2Vec

    def job() -> tuple[Any, ...]:
        sentences = [re.findall(r"\w+", line.lower()) for line in lines(path)]
        workers = threadpool_info()[0]["num_threads"]
        model = Word2Vec(sentences, vector_size=k, sg=1, epochs=5, max_final_vocab=words, workers=workers)
        model.wv.save_word2vec_format(out / "vectors.txt")
        return ()

    return job


def read_job(task: str, path: Path) -> Job:
    import pandas as pd

    if task == "read-mtx":
        return lambda: (scipy.io.mmread(path, spmatrix=False).tocsr(),)
    return lambda: (pd.read_csv(path).to_numpy(),)


def describe(peer: str) -> str:
    packages = {"PROPACK": "scipy", "ARPACK": "scipy", "LAPACK": "scipy", "OpenBLAS": "numpy"}
    package = packages.get(peer, peer.split()[0])
    blas = next(pool for pool in threadpool_info() if pool["user_api"] == "blas")
    return (
        f"{package} {version(package)};{blas['prefix']} {blas['version']}, {blas.get('architecture')} kernel"
    )


def serve(peer: str, task: str, path: Path, k: int, setting: float, out: Path, keep: bool) -> None:
    if task in ("lsa", "themes"):
        job = text_job(task, path, k)
    elif task == "wordvec":
        job = word_vector_job(path, k, int(setting), out)
    elif task.startswith("read"):
        job = read_job(task, path)
    else:
        job = matrix_job(peer, task, load(path), k, setting)
    print(describe(peer), flush=True)
    start = time.perf_counter()
    answer = job()
    seconds = time.perf_counter() - start
    if keep and answer:
        match answer:
            case (a,):
                left, right = a.sum(axis=1), a.sum(axis=0)
            case (u, s, vt):
                left, right = u[:, :k] * s[:k], vt[:k].T
            case (w, h):
                left, right = w, h.T
        np.asarray(left, np.float64).tofile(out / "left")
        np.asarray(right, np.float64).tofile(out / "right")
    print(seconds, flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # a peer held to a few iterations says so each time
    for request in sys.stdin:
        peer, task, path, k, setting, out, keep = request.rstrip("\n").split("\t")
        try:
            serve(peer, task, Path(path), int(k), float(setting), Path(out), keep == "1")
        except (ValueError, RuntimeError, MemoryError) as error:
            print("error:", *str(error).split(), flush=True)
