"""What every panel has in common."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QTabWidget, QWidget

from anfis_studio.fis.system import System
from anfis_studio.gui.qt.shield import shielded
from anfis_studio.gui.qt.theme import look
from anfis_studio.gui.session.workspace import Workspace
from anfis_studio.gui.widgets.controls import label
from anfis_studio.gui.widgets.layouts import MARGIN, column, panel
from anfis_studio.gui.widgets.notice import Notice

NO_SYSTEM = (
    "There is no system yet.\nPress Train to learn one from data, or start one by hand from the System menu."
)
NO_RULES = "The system has no rules yet.\nAdd some in the Rules view."


@shielded
class View(QWidget):
    """A panel that redraws from the document: in its turn, and only while in sight."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace, self.document, self.analyst = workspace, workspace.document, workspace.analyst
        self.notice = Notice()
        self._seen: dict[str, tuple[Any, ...]] = {}
        self._noticed_at = self._drawn_from = 0
        self._hint = label(role="muted", wrap=True)
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        for signal in (self.document.changed, self.analyst.changed, look.changed):
            signal.connect(self.invalidate)

    def lay_out(self, content: QLayout, margin: int = 0) -> None:
        """Set the panel's content, which gives way to a hint while there is nothing to show."""
        self._content = panel(content)
        self.setLayout(column((self._content, 1), (self._hint, 1), self.notice, margin=margin))
        self._hint.hide()
        self._content.hide()

    def lacking(self) -> str:
        """What the user must do before this panel has anything to show; empty once it has."""
        return ""

    def refresh(self) -> None:
        """Bring the content up to date."""
        raise NotImplementedError

    def invalidate(self) -> None:
        """Ask for a refresh."""
        if self.isVisible():
            self.workspace.redraws.ask(self._redraw)

    def redo_all(self) -> None:
        """Ask for a refresh that takes nothing as up to date."""
        self._seen.clear()
        self.invalidate()

    def showEvent(self, event: QShowEvent) -> None:
        if self._drawn_from != self.document.origin:  # what it holds is another project's
            self._content.hide()
        # An empty panel can wait its turn, unless it is part of one that is being filled now.
        if self._content.isHidden() and not self.workspace.redraws.under_way:
            self.invalidate()
        else:
            self._redraw()

    def _redraw(self) -> None:
        if (
            self._noticed_at != self.document.revision
        ):  # a complaint about an edit does not outlive the next one
            self._noticed_at = self.document.revision
            self.notice.hide()
        hint, self._drawn_from = self.lacking(), self.document.origin
        self._hint.setText(hint)
        self._hint.setVisible(bool(hint))
        self._content.setVisible(not hint)
        if not hint:
            self.refresh()

    def differs(self, topic: str, *values: Any) -> bool:
        """Whether these values, or the theme, have changed since this topic was last asked about."""
        before, self._seen[topic] = self._seen.get(topic), (*values, look.theme)
        return before != self._seen[topic]

    def inform(self, message: str) -> None:
        """Remark on the edit that was just made."""
        self._noticed_at = self.document.revision
        self.notice.say(message)

    def edit(self, name: str, change: Callable[[System], System], merge: object = None) -> None:
        """Change the system as one undo step, or say here why that cannot be done."""
        with self.notice.catching():
            self.document.edit(name, change, merge)
        self.invalidate()


class SystemView(View):
    """A panel that needs a system to show."""

    needs_rules = False

    def lacking(self) -> str:
        if self.document.system is None:
            return "Training is starting…" if self.document.watching else NO_SYSTEM
        return NO_RULES if self.needs_rules and not self.system.rules else ""

    @property
    def system(self) -> System:
        """The system on show."""
        assert self.document.system is not None
        return self.document.system


@shielded
class LazyTabs(QTabWidget):
    """Tabs whose pages are built when first looked at, which keeps start-up quick."""

    def __init__(self, pages: dict[str, Callable[[], QWidget]], role: str = "") -> None:
        super().__init__()
        self.setProperty("role", role)
        self._makers = pages
        self._pages: dict[str, QWidget] = {}
        for name in pages:
            self.addTab(panel(column()), name)
        self.currentChanged.connect(self._build_current)

    def showEvent(self, event: QShowEvent) -> None:
        self._build_current()

    @property
    def current_name(self) -> str:
        """The name of the page in front."""
        return list(self._makers)[self.currentIndex()]

    @property
    def current_path(self) -> str:
        """The same with the names of inner tabs, such as "Rules/Matrix"."""
        page = self._pages.get(name := self.current_name)
        return f"{name}/{page.current_path}" if isinstance(page, LazyTabs) else name

    def _build_current(self) -> None:
        self.build(self.current_name)

    def build(self, name: str) -> QWidget:
        """A page, which is made if it is not made yet."""
        holder = self.widget(list(self._makers).index(name))
        layout = holder.layout() if holder else None
        if name not in self._pages and layout is not None:
            self._pages[name] = self._makers[name]()
            layout.addWidget(self._pages[name])
            if isinstance(self._pages[name], LazyTabs):
                layout.setContentsMargins(MARGIN, MARGIN, MARGIN, MARGIN)
            self._pages[name].show()
        return self._pages[name]

    def offer(self, name: str, wanted: bool) -> None:
        """Show or hide a page's tab."""
        # Setting it lays the window out again, which every frame of a drag would pay for.
        if wanted != self.isTabVisible(tab := list(self._makers).index(name)):
            self.setTabVisible(tab, wanted)

    def open(self, name: str) -> QWidget:
        """Bring a page to the front."""
        self.setCurrentIndex(list(self._makers).index(name))
        self._build_current()
        return self._pages[name]
