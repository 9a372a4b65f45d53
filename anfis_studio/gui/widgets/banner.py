"""The strip above the panels, for what concerns the whole window."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from anfis_studio.gui.widgets.controls import IconButton, button
from anfis_studio.gui.widgets.layouts import clear, row
from anfis_studio.gui.widgets.notice import Notice

Offer = tuple[str, str, Callable[[], Any]]  # a button's text, its tooltip and what it does


class Banner(QWidget):
    """A message that stays until it is dismissed or answered."""

    def __init__(self) -> None:
        super().__init__()
        self.notice, self._offers = Notice(most_lines=4), row()
        self.setLayout(
            row((self.notice, 1), self._offers, IconButton("close", "Dismiss this message.", self.hide))
        )
        self.hide()

    def show_message(
        self, message: str | Iterable[str], level: str = "info", offers: Iterable[Offer] = ()
    ) -> None:
        """Show sentences, with buttons for what can be done about them."""
        self.notice.say(message, level)
        clear(self._offers)
        for text, tip, act in offers:
            self._offers.addWidget(button(text, tip, partial(self._answer, act)))
        self.setVisible(bool(self.notice.text()))

    def fail(self, message: str) -> None:
        """Show an error."""
        self.show_message(message, "error")

    def _answer(self, act: Callable[[], Any]) -> None:
        self.hide()
        act()
