"""What the tabs of the Explain view share: work on the design in view, away from the window's thread."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtWidgets import QLayout

from anfis_studio.analysis.explain.subject import Subject
from anfis_studio.gui.qt.jobs import Runner, Worker
from anfis_studio.gui.session.workspace import Workspace
from anfis_studio.gui.views.view import SystemView
from anfis_studio.gui.widgets.controls import Dropdown, ShortLabel, button
from anfis_studio.gui.widgets.job_bar import JobBar
from anfis_studio.gui.widgets.layouts import column, panel, row
from anfis_studio.project.explaining import subject_of

_STOPPED = "Stopped."


class ExplainingView(SystemView):
    """A tab that shows what ``work`` finds for the design in view, and works again when that changes."""

    needs_rules = True

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.found: Any = None
        self._asked: tuple[object, ...] = ()
        self._reason = ""  # why nothing was found
        self._runner = Runner(self)
        self._runner.busy_changed.connect(self.invalidate)
        self._bar, self.caption = JobBar(self._runner), ShortLabel(role="muted")
        self._bar.setFixedWidth(140)
        self.stop = button("Stop", "Stop working out the explanation.", self._stop, "link")
        self.again = button("Explain", "Work out the explanation.", self._start, "link")
        self.output = Dropdown("The output to explain.", lambda index: self.invalidate(), 20)

    def lay_out_body(self, body: QLayout) -> None:
        """Put the tab's content under its caption and its progress bar."""
        self._body = panel(body)
        heading = row((self.caption, 1), self._bar, self.stop, self.again, self.output)
        self.lay_out(column(heading, (self._body, 1000), None))

    def work(self, subject: Subject, advance: Callable[[float], None]) -> Any:
        """Find what the tab shows. It runs on another thread."""
        raise NotImplementedError

    def show_found(self) -> None:
        """Show ``found``."""
        raise NotImplementedError

    def offer_outputs(self, labels: Sequence[str]) -> None:
        """Let the user choose among several outputs."""
        self.output.offer(enumerate(labels), self.output.value)
        self.output.setVisible(len(labels) > 1)

    def refresh(self) -> None:
        design, data = self.document.design, self.document.project.data
        if not self.document.in_motion and design is not None:
            asked = design.system, design.recipe, design.data or data
            if asked != self._asked:
                self._asked = asked
                self._start()
        busy = self._runner.busy
        self.stop.setVisible(busy)
        self.again.setVisible(self._reason == _STOPPED)
        self._body.setVisible(self.found is not None)
        self._body.setEnabled(not busy and not self.document.in_motion)
        if self.found is None:
            self.output.hide()
            self.caption.setText(self._reason or ("Explaining…" if busy else "Waiting for training to end…"))
        else:
            self.show_found()

    def _start(self) -> None:
        design, data = self.document.design, self.document.project.data
        assert design is not None

        def work(job: Worker) -> Any:
            return self.work(subject_of(design, data), job.advance)

        self._reason = ""
        self._runner.start(work, self._land, self._end, self._bar.advance)

    def _land(self, found: Any) -> None:
        self.found = found

    def _end(self, reason: str) -> None:
        self.found, self._reason = None, reason

    def _stop(self) -> None:
        self._end(_STOPPED)
        self._runner.cancel()
