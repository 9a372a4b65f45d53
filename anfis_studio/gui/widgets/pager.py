"""A page of inputs at a time, since the controls for a thousand would take seconds to build."""

from collections.abc import Callable, Sequence
from typing import Any

from anfis_studio.gui.widgets.controls import Dropdown


class Pager(Dropdown):
    """Picks a page. It hides while there is only one."""

    def __init__(self, turned: Callable[[], Any], length: int = 18) -> None:
        super().__init__("Which of the inputs to show.", lambda _: turned(), 14)
        self._length = length
        self.hide()

    def page_of(self, names: Sequence[str]) -> range:
        """Offer the pages of these inputs, and give the positions on the one that is picked."""
        pages = [range(len(names))[at : at + self._length] for at in range(0, len(names), self._length)]
        texts = (f"Inputs {p.start + 1:,} to {p.stop:,}: {names[p[0]]} … {names[p[-1]]}" for p in pages)
        self.offer(enumerate(texts), self.value)
        self.setVisible(len(pages) > 1)
        return pages[self.currentIndex()] if pages else range(0)
