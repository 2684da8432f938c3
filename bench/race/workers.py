"""The processes that run the contestants, one for each language.

A worker reads an exchange.Request, loads the input and replies with a line that gives its versions,
separated by semicolons. It then runs the job once, writes the answer as exchange.py describes, and
replies with the seconds that the job took. Either reply may be "error: ...".
"""

import contextlib
import os
import select
import signal
import subprocess
import time
from dataclasses import astuple
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the tests then need none of the peers
    from exchange import Request


class RunError(Exception):
    """A contestant gave no answer."""


class Worker:
    """A process that starts when it is first needed, and again after a run was cut off."""

    last: object = None  # the worker that ran last

    def __init__(self, command: list[str], threads: int) -> None:
        self.command = command
        # These two would hold OpenBLAS to a kernel for an older processor.
        self.env = {k: v for k, v in os.environ.items() if k not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")}
        self.env |= dict.fromkeys(("GOMAXPROCS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), str(threads))
        self.process: subprocess.Popen[bytes] | None = None

    def run(self, request: "Request", limit: float) -> tuple[float, list[str]]:
        """Return the seconds of one run, and the versions of the software that made it."""
        if Worker.last is not self:
            time.sleep(0.1)  # OpenBLAS's threads spin for a while after their last call
            Worker.last = self
        if self.process is None:
            pipe = subprocess.PIPE
            self.process = subprocess.Popen(
                self.command, bufsize=0, stdin=pipe, stdout=pipe, env=self.env, process_group=0
            )
        assert self.process.stdin
        self.process.stdin.write("\t".join(map(str, astuple(request))).encode() + b"\n")
        versions = self.reply(None)
        return float(self.reply(limit)), versions.split(";")

    def reply(self, limit: float | None) -> str:
        assert self.process and self.process.stdout
        if not select.select([self.process.stdout], [], [], limit)[0]:
            self.close()
            raise RunError(f"cut off at {limit:.1f} s")
        line = self.process.stdout.readline().decode().strip()
        if not line:
            self.close()
            raise RunError("crashed")
        if line.startswith("error:"):
            raise RunError(line)
        return line

    def close(self) -> None:
        if self.process:
            # Its children would run on beside later timings, and hold its output open.
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.communicate()
            self.process = None
