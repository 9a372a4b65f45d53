"""Work off the window's thread. A job is a plain function; one that was cancelled can never land."""

import gc
import itertools
import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from PySide6.QtCore import QObject, QThread, QTimer, Signal

from anfis_studio.core.errors import OUT_OF_MEMORY, AnfisError, CancelledError
from anfis_studio.core.pacing import between_pieces
from anfis_studio.gui.qt.shield import shielded

_REPORT_INTERVAL = 0.05  # seconds; a signal per step would starve both threads
_NEW_OBJECTS = 2000  # with fewer, collecting would only walk the long lists of some job
_LONGEST_PAINT = 0.07  # seconds
_paints: list[float] = []  # when those under way began
_alive: set["Worker"] = set()


def explain(error: BaseException) -> str:
    """An exception as a sentence. Anything but bad input is a fault of ours, and is logged."""
    if isinstance(error, AnfisError):
        return str(error)
    if isinstance(error, MemoryError):
        return OUT_OF_MEMORY
    logging.getLogger("anfis_studio").error("Unexpected error", exc_info=error)
    return (
        f"Something unexpected went wrong ({type(error).__name__}: "
        f"{error}). Your work is intact; Help > Open Log has details."
    )


def give_way() -> None:
    """Without a pause, a loop of short calls takes the interpreter back before the window's thread wakes."""
    time.sleep(1e-4)
    # The limit frees a painter that needs something which this job has locked.
    while time.monotonic() < min(_paints, default=-math.inf) + _LONGEST_PAINT:
        time.sleep(0.002)


@contextmanager
def painting() -> Iterator[None]:
    """Hold jobs where they give way. Qt would wait for the interpreter at each of thousands of calls."""
    _paints.append(time.monotonic())
    try:
        yield
    finally:
        _paints.pop()


@shielded
class Worker(QThread):
    """The thread, and what the work sees of it: whether to stop, and a way to report."""

    reported = Signal(object, object)
    ended = Signal(object)

    def __init__(self, work: Callable[["Worker"], Any]) -> None:
        super().__init__()
        self._work, self._last_report = work, 0.0
        self.stop_asked, self.may_begin = threading.Event(), threading.Event()
        self.result: Any = None
        self.error: Exception | None = None

    def run(self) -> None:
        between_pieces.set(give_way)
        self.may_begin.wait(0.1)  # the view that asked paints first; beside a job it takes twice as long
        try:
            self.result = self._work(self)
        except Exception as error:
            self.error = error
        self.ended.emit(self)

    def should_stop(self) -> bool:
        """Whether the user has asked for an end."""
        return self.stop_asked.is_set()

    def report(self, value: object) -> None:
        """Send a partial result to the window's thread."""
        self._last_report = time.monotonic()
        self.reported.emit(self, value)

    def advance(self, fraction: float) -> None:
        """Report progress by the clock; or, if asked to stop, abandon the work."""
        if self.should_stop():
            raise CancelledError
        if time.monotonic() - self._last_report > _REPORT_INTERVAL:
            self.report(fraction)


def _ignore(value: Any) -> None:
    pass


class Runner(QObject):
    """Runs one job at a time, and calls back on the window's thread."""

    busy_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._job: Worker | None = None
        self._waiting: Callable[[], None] | None = None
        self._done = self._failed = self._progress = _ignore

    @property
    def busy(self) -> bool:
        """Whether a result is still to come."""
        return self._job is not None

    def start(
        self,
        work: Callable[[Worker], Any],
        done: Callable[[Any], Any],
        failed: Callable[[str], Any],
        progress: Callable[[Any], Any] = _ignore,
    ) -> None:
        """Begin, in place of any job that is running."""
        self._abandon()
        _alive.difference_update([job for job in _alive if job.isFinished()])
        self._done, self._failed, self._progress = done, failed, progress  # type: ignore[assignment]
        self._job = Worker(work)
        _alive.add(self._job)
        self._job.reported.connect(self._on_report)
        self._job.ended.connect(self._on_end)
        self._job.start()
        QTimer.singleShot(0, self._job.may_begin.set)
        self.busy_changed.emit()

    def follow(
        self, work: Callable[[Worker], Any], done: Callable[[Any], Any], failed: Callable[[str], Any]
    ) -> None:
        """Begin once the running job has landed. Of those that wait, only the newest is ever run."""
        if self.busy:
            self._waiting = lambda: self.start(work, done, failed)
        else:
            self.start(work, done, failed)

    def stop(self) -> None:
        """Ask the job to finish early; its result still lands."""
        if self._job is not None:
            self._job.stop_asked.set()

    def _abandon(self) -> None:
        self.stop()
        self._job = self._waiting = None

    def cancel(self) -> None:
        """Stop the job and drop its result."""
        if self.busy:
            self._abandon()
            self.busy_changed.emit()

    def _on_report(self, job: Worker, value: object) -> None:
        if job is self._job:
            self._progress(value)

    def _on_end(self, job: Worker) -> None:
        if job is not self._job:
            return
        waiting, self._job, self._waiting = self._waiting, None, None
        try:
            if job.error is None:
                self._done(job.result)
            elif not isinstance(job.error, CancelledError):
                self._failed(explain(job.error))
        finally:
            if waiting is not None and not self.busy:
                waiting()
            self.busy_changed.emit()


def end_jobs(owner: QObject) -> None:
    """Cancel everything that runs under ``owner``, and wait for the threads that were told to stop."""
    for runner in owner.findChildren(Runner):
        runner.cancel()
    for job in list(_alive):
        if job.should_stop() or job.isFinished():
            job.wait()
            _alive.discard(job)


def collect_garbage_here(parent: QObject) -> None:
    """Keep the cycle collector on this thread, since freeing a Qt object on another can crash."""

    def collect() -> None:
        if next(turns) % 600 == 0 and all(job.isFinished() for job in _alive):
            gc.collect()
        elif gc.get_count()[0] > _NEW_OBJECTS:
            gc.collect(1)

    turns = itertools.count(1)
    gc.disable()
    gc.freeze()  # what the imports made is here to stay, and need not be walked again
    timer = QTimer(parent, interval=100)
    timer.timeout.connect(collect)
    timer.start()
