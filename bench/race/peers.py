"""The Python peers. race.py starts this program and speaks to it as workers.py describes."""

import functools
import json
import os
import platform
import re
import sys
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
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
from threadpoolctl import ThreadpoolController

import exchange
import fitted
from exchange import Job, Matrix, Request, lines
from rows import FITTED

type Factors = tuple[Any, ...]  # U, s and V', or W and H

THREADS = int(os.environ["OMP_NUM_THREADS"])
BLAS = ThreadpoolController().select(user_api="blas")

load = functools.lru_cache(maxsize=1)(exchange.load)


def centred(a: Matrix) -> Matrix:
    mean = a.mean(axis=0)
    if not sp.issparse(a):
        return a - mean
    return aslinearoperator(a) - aslinearoperator(np.ones((a.shape[0], 1), a.dtype)) @ aslinearoperator(
        mean[None]
    )


def fit(model: Any, a: Matrix) -> Factors:  # noqa: ANN401 (scikit-learn has no annotations)
    return model.fit_transform(a), model.components_


def by_gram_matrix(a: Matrix, k: int) -> Factors:
    v = np.linalg.eigh(a.mT @ a).eigenvectors[..., -k:]
    return a @ v, v.mT


def solver(r: Request) -> Callable[[Matrix], Factors]:
    prepared, k = centred if r.task == "pca" else lambda x: x, r.k
    match r.who:
        case "PROPACK" | "ARPACK":
            # scipy squares tol. For PROPACK maxiter is the workspace, too small by default for a small k.
            options = {"tol": r.setting**0.5, "maxiter": max(10 * k, 400) if r.who == "PROPACK" else None}
            return lambda a: svds(prepared(a), k, solver=r.who.lower(), rng=0, **options)
        case "LAPACK":
            return lambda a: scipy.linalg.svd(
                prepared(a.toarray() if sp.issparse(a) else a), full_matrices=False
            )
        case "numpy svd":
            return lambda a: np.linalg.svd(a, full_matrices=False)
        case "numpy eigh":
            return lambda a: by_gram_matrix(a, k)
        case "scikit-learn randomized" | "scikit-learn randomized wide":
            extra = max(20, k // 2) if r.who.endswith("wide") else 10
            return lambda a: randomized_svd(a, k, n_oversamples=extra, n_iter=int(r.setting), random_state=0)
        case "scikit-learn covariance":
            return lambda a: fit(PCA(k, svd_solver="covariance_eigh"), a)
        case "scikit-learn":
            loss = {"solver": "mu", "beta_loss": "kullback-leibler"} if r.task.startswith("kl") else {}
            limit = {"max_iter": int(r.setting), "tol": 0} if r.setting else {}
            return lambda a: fit(NMF(k, random_state=0, **loss, **limit), a)
    raise ValueError(f"unknown peer {r.who}")


def sides(k: int, factors: Factors) -> Factors:
    """Return the left and the right of an answer."""
    left = factors[0][..., :k] * (factors[1][..., None, :k] if len(factors) == 3 else 1)
    return left, factors[-1][..., :k, :].mT


def many_job(r: Request) -> Job:
    a, solve = load(r.path), solver(r)
    stack = a.reshape(r.many, -1, a.shape[1])

    def run() -> list[Factors]:
        with BLAS.limit(limits=1), ThreadPoolExecutor(THREADS) as pool:
            if r.who.startswith("numpy"):  # it takes a stack, and lets other threads run
                return list(pool.map(solve, np.array_split(stack, 8 * THREADS)))
            return list(map(solve, stack))

    return Job(
        run, lambda parts: tuple(map(np.concatenate, zip(*(sides(r.k, p) for p in parts), strict=True)))
    )


def product_job(r: Request) -> Job:
    a = load(r.path)
    left = a.T if r.task == "gemm-t" else a
    right = np.ascontiguousarray(a[: left.shape[1], : r.k])
    product = np.ones((left.shape[0], r.k), a.dtype)  # its pages are mapped before the clock starts
    return Job(lambda: np.matmul(left, right, out=product), lambda c: (c,))


def text_job(r: Request) -> Job:
    model = TruncatedSVD(r.k, random_state=0) if r.task == "lsa" else NMF(r.k, random_state=0)
    weights = TfidfVectorizer(sublinear_tf=True, stop_words="english", min_df=2)
    return Job(
        lambda: model.fit_transform(
            weights.fit_transform(json.loads(line)["text"] for line in lines(r.path))
        ),
        lambda documents: (documents,),
    )


def word_vector_job(r: Request) -> Job:
    from gensim.models import Word2Vec

    def run() -> None:
        sentences = [re.findall(r"\w+", line.lower()) for line in lines(r.path)]
        model = Word2Vec(
            sentences, vector_size=r.k, sg=1, epochs=5, max_final_vocab=int(r.setting), workers=THREADS
        )
        model.wv.save_word2vec_format(r.out / "vectors.txt")

    return Job(run, lambda _: ())


def reader(path: Path) -> Callable[[], Matrix]:
    import pandas as pd

    return {
        ".mtx": lambda: scipy.io.mmread(path, spmatrix=False).tocsr(),
        ".csv": lambda: pd.read_csv(path).to_numpy(),
        ".npy": lambda: np.load(path),
    }[path.suffix]


def file_job(r: Request) -> Job:
    read, solve = reader(r.path), solver(r)
    files = r.out / "left.npy", r.out / "right.npy"

    def run() -> None:
        for file, side in zip(files, sides(r.k, solve(read())), strict=True):
            np.save(file, side)

    return Job(run, lambda _: tuple(map(np.load, files)))


def job(r: Request) -> Job:
    match r.task:
        case task if task in FITTED:
            return fitted.job(r)
        case "lsa" | "themes":
            return text_job(r)
        case "wordvec":
            return word_vector_job(r)
        case "gemm" | "gemm-t":
            return product_job(r)
        case "read-mtx" | "read-csv":
            return Job(reader(r.path), lambda a: (a.sum(axis=1), a.sum(axis=0)))
    if r.many:
        return many_job(r)
    if r.path.is_file():
        return file_job(r)
    return Job(functools.partial(solver(r), load(r.path)), functools.partial(sides, r.k))


@functools.cache
def describe(peer: str) -> str:
    if peer == "pickle":
        return f"Python {platform.python_version()}"
    packages = {"PROPACK": "scipy", "ARPACK": "scipy", "LAPACK": "scipy", "OpenBLAS": "numpy"}
    package, blas = packages.get(peer, peer.split()[0]), BLAS.info()[0]
    return (
        f"{package} {version(package)};{blas['prefix']} {blas['version']}, {blas.get('architecture')} kernel"
    )


def serve(r: Request) -> None:
    work = job(r)
    print(describe(r.who), flush=True)
    start = time.perf_counter()
    result = work.run()
    seconds = time.perf_counter() - start
    if r.keep:
        for name, side in zip(("left", "right"), work.answer(result), strict=False):
            np.asarray(side, np.float64).tofile(r.out / name)
    print(seconds, flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # a peer held to a few iterations says so each time
    types: list[Any] = [field.type for field in fields(Request)]
    for line in sys.stdin:
        try:
            serve(
                Request(
                    *(kind(text) for kind, text in zip(types, line.rstrip("\n").split("\t"), strict=True))
                )
            )
        except (ValueError, RuntimeError, MemoryError) as error:
            print("error:", *str(error).split(), flush=True)
