"""Small processes that start and watch runs, one at a time.

A run is never a direct child of its joblib worker. The worker may be a thread of a notebook, which
is unsafe to fork and whose memory would count, or a daemon, which multiprocessing forbids to have
children. A launcher is neither, and it has made the imports already.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import psutil

from fstlearn.base.errors import FstlearnError
from fstlearn.bench.attempt import preload
from fstlearn.bench.isolation import Outcome, kill_tree, supervise

# Times are comparable only if every run has one thread, unless the user says otherwise.
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")

_lock = threading.Lock()
_launchers: dict["_Launcher", str | None] = {}  # The sweep that each is serving, if any.


def isolated(task: Callable[[], Any], megabytes: float, sweep: str) -> Outcome:
    """Run a task that yields Phases in a new process, through an idle launcher or a new one."""
    with _lock:
        idle = (launcher for launcher, served in _launchers.items() if served is None)
        launcher = next(idle, None) or _Launcher()
        _launchers[launcher] = sweep
    outcome = launcher.perform(pickle.dumps(task), megabytes)
    with _lock:
        if launcher in _launchers:
            _launchers[launcher] = None
    return outcome


def close_launchers(sweep: str) -> None:
    """End a sweep's runs, and the idle launchers. Those of other workers end with the workers."""
    with _lock:
        for launcher in [one for one, served in _launchers.items() if served in (sweep, None)]:
            del _launchers[launcher]
            launcher.close()


class _Launcher:
    def __init__(self) -> None:
        path = os.pathsep.join(os.fspath(entry) or os.curdir for entry in sys.path)
        self._process: Any = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**_ONE_THREAD, **os.environ, "PYTHONPATH": path},
            start_new_session=True,  # Ctrl-C goes to the sweep alone, which then closes this.
        )
        self._root = psutil.Process(self._process.pid)

    def perform(self, task: bytes, megabytes: float) -> Outcome:
        try:
            pickle.dump((task, megabytes), self._process.stdin)
            self._process.stdin.flush()
            outcome: Outcome = pickle.load(self._process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError) as error:
            raise FstlearnError(
                "The process that starts the runs has ended. Start the sweep again: with an output"
                " folder, it resumes."
            ) from error
        return outcome

    def close(self) -> None:
        kill_tree(self._root)
        self._process.wait()
        for stream in (self._process.stdin, self._process.stdout):
            with suppress(OSError):
                stream.close()


def serve() -> None:
    """Answer each request on standard input, until it closes. What learners print is discarded."""
    preload()
    with os.fdopen(os.dup(0), "rb") as requests, os.fdopen(os.dup(1), "wb") as replies:
        nowhere = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1, 2):
            os.dup2(nowhere, descriptor)
        if sys.platform != "win32":
            os.register_at_fork(after_in_child=replies.close)
        while requests.peek(1):
            pickle.dump(supervise(*pickle.load(requests)), replies)
            replies.flush()
