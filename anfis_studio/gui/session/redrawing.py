"""Panels take turns to redraw, so that no single turn of the event loop holds the user up."""

import math
import time
from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QTimer

from anfis_studio.gui.qt.jobs import painting
from anfis_studio.gui.qt.shield import shielded

_BUDGET = 0.004  # seconds of refreshing; painting what was refreshed takes about three times as long
_INPUT = {
    QEvent.Type.MouseButtonPress,
    QEvent.Type.MouseButtonRelease,
    QEvent.Type.MouseButtonDblClick,
    QEvent.Type.Wheel,
    QEvent.Type.ShortcutOverride,
    QEvent.Type.KeyPress,
}


@shielded
class Redraws(QObject):
    """A queue in which each panel stands once. Light frames, as of a drag, are all done in one turn."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._waiting: dict[Callable[[], None], None] = {}
        self.under_way = False
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._take_turn)

    @property
    def pending(self) -> bool:
        """Whether some panel is still out of date."""
        return bool(self._waiting)

    def ask(self, redraw: Callable[[], None]) -> None:
        """Have it called soon."""
        self._waiting[redraw] = None
        self._timer.start()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Catch up before the window is given a click or a key, which must never meet a stale panel."""
        if self._waiting and not self.under_way and event.type() in _INPUT:
            self._redraw_for(math.inf)
        return False

    def _take_turn(self) -> None:
        self._redraw_for(_BUDGET)

    def _redraw_for(self, seconds: float) -> None:
        deadline = time.perf_counter() + seconds
        for redraw in list(self._waiting):
            del self._waiting[redraw]
            if self._waiting:
                self._timer.start()  # beforehand, so that a panel that fails does not strand the others
            self.under_way = True
            try:
                with painting():
                    redraw()
            finally:
                self.under_way = False
            if time.perf_counter() > deadline:
                return
