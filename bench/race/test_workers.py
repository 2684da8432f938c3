"""Run with python -m unittest, in this folder."""

import dataclasses
import sys
import threading
import unittest

from workers import RunError, Worker

# Like R's mclapply, it has a child that shares its output and would outlive it.
FORKS = "import os, time; input(); os.fork() and print('version', flush=True); time.sleep(60)"


class WorkerTest(unittest.TestCase):
    def test_cutting_off_a_worker_ends_its_children(self) -> None:
        worker, errors = Worker([sys.executable, "-c", FORKS], 1), []
        request = dataclasses.make_dataclass("Request", [])()

        def run() -> None:
            try:
                worker.run(request, 0.01)
            except RunError as error:
                errors.append(str(error))

        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        thread.join(20)
        self.assertEqual(errors, ["cut off at 0.0 s"])
