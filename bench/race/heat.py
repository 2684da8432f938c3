"""One row of the race: each contestant is timed at its cheapest setting that passes the checker."""

import functools
import math
import shutil
import statistics
import subprocess
import sys
import timeit
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import scipy.sparse as sp

import check
import exchange
import rows
from exchange import Request
from inputs import Inputs
from rows import Contestant, Row
from workers import RunError, Worker

MOST_ITERATIONS = 4096


@functools.cache
def python_start() -> float:
    """Return the least time that any Python peer would take to start as a command."""
    command = [sys.executable, "-c", "import numpy"]
    return min(timeit.repeat(lambda: subprocess.run(command, check=True), number=1))


@dataclass
class Entry:
    """How a contestant did. Without seconds it did not finish, and accuracy says why."""

    name: str
    accuracy: str
    seconds: float | None = None
    setting: float = 0
    runs: int = 0
    versions: list[str] = field(default_factory=list)


@dataclass
class Rules:
    worker: Callable[[str], Worker]  # by language
    limit: float  # seconds for any one run
    budget: float  # seconds that a contestant spends on repeats


class Heat:
    def __init__(self, row: Row, inputs: Inputs, rules: Rules, settings: dict[str, float]) -> None:
        """settings holds the goal and the peers' settings where they are known, and gains the rest."""
        self.row, self.inputs, self.rules, self.settings = row, inputs, rules, settings
        self.path, self.a = inputs.prepare(row)
        if self.a is not None:  # what is known holds for one matrix, not for any file of its name
            total = float(f"{self.a.sum():.6g}")
            if settings.get("sum", total) != total:
                settings.clear()
            settings["sum"] = total
        self.out = inputs.scratch / "answer"
        self.k = row.number("k")
        self.penalties = float(row.options.get("l1", 0)), float(row.options.get("l2", 0))
        self.best = math.inf  # the seconds of the fastest peer so far
        self.latest = 0.0  # the seconds of the latest attempt
        self.peers = rows.peers(row, (0, 0) if self.a is None else self.a.shape, sp.issparse(self.a))
        self.judge = self.checker()

    def checker(self) -> Callable[[Path], check.Verdict]:
        row, a, k = self.row, self.a, self.k
        if many := row.number("many"):
            a = a.reshape(many, -1, a.shape[1])
        match row.task:
            case "svd" | "pca" | "fast":
                return check.Triplets(a, k, row.tolerance, centre=row.task == "pca", loose=row.task == "fast")
            case "gemm" | "gemm-t":
                return functools.partial(check.product, a, row.task == "gemm-t", k, row.tolerance)
            case "read-mtx" | "read-csv":
                return functools.partial(check.reading, a)
            case "lsa" | "themes":
                return check.Quality(functools.partial(check.documents, self.path, row.task, k))
            case "wordvec":
                tests = [self.inputs.find(name) for name in row.options.get("pairs", "").split(",") if name]
                return check.Quality(functools.partial(check.word_vectors, tests))
            case "project-pca":
                return functools.partial(check.equal, check.scores(a, self.path))
            case "project-lsa":
                return functools.partial(check.equal, check.folded(self.path, "texts"))
            case "project-nmf":
                return check.Weights(a, exchange.model(self.path)["h"], *self.penalties)
            case "search" | "similar" | "save" | "load":
                return check.Nearest(self.path, words=row.task == "similar")
        objective = check.Objective(a, k, row.task.removesuffix("-default"))
        if "goal" in row.options:
            self.settings["goal"] = float(row.options["goal"])
        elif "goal" not in self.settings:
            reached = []
            for peer in self.peers:
                self.run(peer, peer.ladder[0] if peer.ladder else 100, keep=True)
                reached.append(objective.of(*check.factors(self.out, a, k)))
            self.settings["goal"] = objective.goal_from(min(reached))
        objective.goal = self.settings["goal"]
        return objective

    def run(self, who: Contestant, setting: float, keep: bool) -> tuple[float, list[str]]:
        if keep:
            shutil.rmtree(self.out, ignore_errors=True)
            self.out.mkdir()
        limit = self.rules.limit
        if who.name != "lowrank":  # a peer that far behind cannot be the fastest
            limit = min(limit, 1.3 * self.best + min(1.7 * self.best, 2) + 1)
        options = self.row.number("many"), self.row.number("batch"), *self.penalties
        request = Request(who.name, self.row.task, self.path, self.out, self.k, setting, int(keep), *options)
        seconds, versions = self.rules.worker(who.language).run(request, limit)
        if self.row.number("start") and who.name != "lowrank":
            seconds += python_start()
        return seconds, versions

    def attempt(self, who: Contestant, setting: float) -> Entry:
        seconds, versions = self.run(who, setting, keep=True)
        self.latest = seconds
        try:
            with np.errstate(all="ignore"):
                verdict = self.judge(self.out)
        except check.ShapeError:
            verdict = check.Verdict(False, "an incomplete answer")
        if verdict.ok:
            return Entry(who.name, verdict.accuracy, seconds, setting, 1, versions)
        if who.name != "lowrank" and seconds > 1.5 * self.best + 0.1:
            raise RunError(f"still at {verdict.accuracy} after {seconds:.2g} s")
        return Entry(who.name, f"failed with {verdict.accuracy}", setting=setting)

    def search(self, who: Contestant) -> Entry:
        """Return the first attempt that passes, or else the last."""
        known = self.settings.get(who.name)
        if who.ladder:
            for setting in who.ladder[who.ladder.index(known) if known in who.ladder else 0 :]:
                if (entry := self.attempt(who, setting)).seconds:
                    break
            return entry
        too_few, enough = int(known or 1) - 1, int(known or 1)
        while not (entry := self.attempt(who, enough)).seconds:
            if enough >= MOST_ITERATIONS:
                return entry
            # Near the best time, steps shrink, so that no peer is cut off where it could have won.
            too_few, enough = enough, math.ceil(enough * (2 if self.latest < self.best / 2 else 1.3))
        while enough - too_few > max(1, enough // 32):
            middle = (too_few + enough) // 2
            if (trial := self.attempt(who, middle)).seconds:
                entry, enough = trial, middle
            else:
                too_few = middle
        return entry

    def repeat(self, who: Contestant, entry: Entry) -> None:
        """Replace the time of one run by the median of as many as the budget allows."""
        assert entry.seconds
        ours, times = who.name == "lowrank", [entry.seconds]
        # A short job is repeated in any case: its first runs may have waited for R's compiler or an import.
        budget = self.rules.budget if ours or entry.seconds < 1.5 * self.best else 0.1
        least = 3 if entry.seconds < max(budget, 0.2) else 1
        while len(times) < least or (len(times) < 200 and sum(times) + times[-1] < budget):
            times.append(self.run(who, entry.setting, keep=False)[0])
        entry.seconds, entry.runs = statistics.median(times), len(times)

    def enter(self, who: Contestant) -> Entry:
        try:
            entry = self.search(who)
            if entry.seconds:
                self.repeat(who, entry)
        except RunError as error:
            return Entry(who.name, str(error))
        if entry.seconds and who.name != "lowrank":
            self.best = min(self.best, entry.seconds)
            self.settings[who.name] = entry.setting
        return entry

    def scaled_peer(self) -> Entry:
        name, factor, iterations = self.row.options["scaled"].split(":")
        accuracy = f"not run: {factor} times {iterations} iterations of scikit-learn"
        seconds, versions = self.run(self.peers[0], int(iterations), keep=False)
        entry = Entry(f"{name} (scaled)", accuracy, seconds, int(iterations), 1, versions)
        self.repeat(self.peers[0], entry)
        assert entry.seconds
        self.best = entry.seconds = entry.seconds * float(factor)
        return entry

    def race_peers(self) -> list[Entry]:
        entries = [self.scaled_peer()] if "scaled" in self.row.options else []
        return entries + [self.enter(peer) for peer in self.peers]
