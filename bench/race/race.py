"""Race lowrank against its peers, and write the results into docs/performance.md."""

import argparse
import functools
import json
import os
import platform
import re
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import scipy.sparse as sp
from threadpoolctl import threadpool_limits

import report
import rows
from heat import Heat, Rules
from inputs import Inputs
from report import Result
from rows import Row
from workers import RunError, Worker

HERE = Path(__file__).resolve().parent
DOCS = HERE.parents[1] / "docs"
SETTINGS = HERE / "settings.json"


def arguments() -> argparse.Namespace:
    glossary = "\n".join(
        f"{title}:\n" + "".join(f"  {name:12} {meaning}\n" for name, meaning in table.items())
        for title, table in (("tasks", rows.TASKS), ("options of a row", rows.OPTIONS))
    )
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=glossary, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("row", nargs="*", help="such as 'svd ratings.mtx k=20' or 'nmf counts:2000x8000 k=10'")
    add(
        "--rows", type=Path, action="append", default=[], metavar="FILE", help="of rows (default: seeded.txt)"
    )
    add("--sweep", action="store_true", help="race sweep.txt with few repeats, and rank it by ratio")
    add("--only", default="", metavar="REGEXP", help="race only the rows whose names match")
    add("--data", type=Path, action="append", default=[], metavar="DIR", help="where else input files are")
    add("--results", type=Path, metavar="FILE", help="merge the results into FILE, and leave the docs alone")
    add("--reuse-peers", action="store_true", help="time only lowrank where the peers' times are stored")
    add("--search", action="store_true", help="find the goals and the peers' settings anew")
    add("--limit", type=float, default=600, metavar="SECONDS", help="for any one run (default: 600)")
    return parser.parse_intermixed_args()


def processor() -> str:
    if sys.platform == "darwin":
        return subprocess.check_output(["sysctl", "-n", "machdep.cpu.brand_string"], text=True).strip()
    found = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return found[1].strip() if found else platform.machine()


def chosen_rows(args: argparse.Namespace) -> list[Row]:
    files = args.rows or ([] if args.row else [HERE / ("sweep.txt" if args.sweep else "seeded.txt")])
    found = [row for path in files for row in rows.read(path)] + [Row.parse(line) for line in args.row]
    return [row for row in found if re.search(args.only, row.name)]


def race(heat: Heat, stored: Result | None, machine: str) -> Result:
    a, row = heat.a, heat.row
    size = "" if a is None else f"{a.shape[0]:,} x {a.shape[1]:,}"
    if sp.issparse(a):
        size += f", {a.nnz:,} non-zeros"
    peers = stored.peers if stored else heat.race_peers()
    ours = heat.enter(rows.lowrank(row))  # last, to be held to the values that the peers found
    target = float(row.options["target"]) if "target" in row.options else None
    return Result(row.name, size, target, heat.settings.get("goal"), machine, ours, peers)


def publish(results: list[Result], sweep: bool) -> None:
    if sweep:
        report.splice(DOCS / "performance.md", "sweep", report.sweep_section(results))
    else:
        report.splice(DOCS / "performance.md", "race", report.race_section(results, "performance.svg"))
        (DOCS / "performance.svg").write_text(report.chart(results))


def main() -> int:
    args = arguments()
    todo, cores = chosen_rows(args), os.process_cpu_count() or 1
    machine = f"{cores} cores of {processor()}"
    store = args.results or HERE / ("sweep.json" if args.sweep else "results.json")
    results, settings = report.load(store), json.loads(SETTINGS.read_text())
    raced: list[Result] = []
    threadpool_limits(1)  # the checker leaves no thread spinning beside a timed run

    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="lowrank-race-")))
        packages = ["./bench/race/runner", "./cmd/lowrank"]
        subprocess.run(["go", "build", "-o", f"{scratch}/", *packages], cwd=DOCS.parent, check=True)
        commands = {
            "go": [str(scratch / "runner"), "serve", str(scratch / "lowrank")],
            "python": [sys.executable, str(HERE / "peers.py")],
            "R": [str(Path(sys.executable).with_name("Rscript")), str(HERE / "peers.R")],
        }

        @functools.cache
        def worker(threads: int, language: str) -> Worker:
            started = Worker(commands[language], threads)
            stack.callback(started.close)
            return started

        inputs = Inputs(scratch, [Path(), *args.data])
        for row in todo:
            start = time.monotonic()
            rules = Rules(
                functools.partial(worker, row.number("threads", cores)),
                args.limit,
                0.25 if args.sweep else 2.5,
            )
            known = {} if args.search else settings.get(row.name, {})
            try:
                result = race(
                    Heat(row, inputs, rules, known),
                    results.get(row.name) if args.reuse_peers else None,
                    machine,
                )
            except (OSError, ValueError, RunError, subprocess.CalledProcessError) as error:
                print(f"{row.name}: not raced: {error}", file=sys.stderr)
                continue
            outcomes = "; ".join(map(report.outcome, [result.ours, *result.peers]))
            print(
                f"{row.name}: ratio {result.ratio:.2f} [{time.monotonic() - start:.0f} s]\n    {outcomes}",
                file=sys.stderr,
            )
            raced.append(result)
            results[row.name], settings[row.name] = result, known
            report.save(store, results)
            if not args.results:
                SETTINGS.write_text(json.dumps(settings, indent=1, sort_keys=True) + "\n")

    if results and not args.results:
        publish(list(results.values()), args.sweep)
    print(report.table(report.ranked(raced) if args.sweep else raced))
    return int(len(raced) < len(todo) or any(r.ratio == 0 for r in raced))


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("race.py: terminated"))  # so as to clean up
    try:
        sys.exit(main())
    except (OSError, ValueError) as error:
        sys.exit(f"race.py: {error}")
