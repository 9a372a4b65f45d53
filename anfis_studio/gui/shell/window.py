"""The main window: it arranges the panels and connects them to the files and menus."""

from collections.abc import Callable
from contextlib import nullcontext
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QContextMenuEvent, QDragEnterEvent, QDropEvent, QShowEvent
from PySide6.QtWidgets import QMainWindow, QProgressBar, QStackedWidget, QWidget

from anfis_studio.data.table import Table
from anfis_studio.fis.tree import members
from anfis_studio.gui.dialogs.mapping import needs_matching
from anfis_studio.gui.dialogs.reading import ReadingDialog, guesses
from anfis_studio.gui.qt.jobs import end_jobs, painting
from anfis_studio.gui.qt.shield import shielded
from anfis_studio.gui.session.document import Document
from anfis_studio.gui.session.importer import Origin
from anfis_studio.gui.session.recovery import Autosave
from anfis_studio.gui.session.workspace import Workspace
from anfis_studio.gui.shell.commands import Shell
from anfis_studio.gui.shell.filing import Filing, recent_files
from anfis_studio.gui.shell.menus import Menus
from anfis_studio.gui.views.control.loop_view import may_control
from anfis_studio.gui.views.control.view import ControlView
from anfis_studio.gui.views.data.data_view import DataView
from anfis_studio.gui.views.explain.overall import EffectsView, ImportanceView
from anfis_studio.gui.views.explain.what_if import WhatIfView
from anfis_studio.gui.views.forecast import ForecastView, has_forecast
from anfis_studio.gui.views.goal_seek import GoalSeekView
from anfis_studio.gui.views.membership import MembershipView
from anfis_studio.gui.views.problems import ProblemsView
from anfis_studio.gui.views.results import CompareView, FitView, ValidationView
from anfis_studio.gui.views.rivals import RivalsView
from anfis_studio.gui.views.rules.matrix import RuleMatrix
from anfis_studio.gui.views.rules.operators import Operators
from anfis_studio.gui.views.rules.table import RuleTableView
from anfis_studio.gui.views.rules.text import RuleText
from anfis_studio.gui.views.rules.words import RulesInWords
from anfis_studio.gui.views.sidebar import Designs, Variables
from anfis_studio.gui.views.status import Status
from anfis_studio.gui.views.surface import SurfaceView
from anfis_studio.gui.views.tracing import InferenceView, NetworkView
from anfis_studio.gui.views.training import TrainingPanel
from anfis_studio.gui.views.tree.actions import is_tree
from anfis_studio.gui.views.tree.view import TreeView
from anfis_studio.gui.views.view import LazyTabs, View
from anfis_studio.gui.views.welcome import Welcome
from anfis_studio.gui.widgets.banner import Banner, Offer
from anfis_studio.gui.widgets.controls import button, label
from anfis_studio.gui.widgets.layouts import column, panel, row, split
from anfis_studio.gui.widgets.plots import FigureHolder
from anfis_studio.project.design import Project
from anfis_studio.project.file.origins import with_origin
from anfis_studio.project.file.storage import load_project

_FRAME = QSize(16, 40)  # room for the title bar and borders
_ROOM_FOR_CONTROL = 1200  # pixels, with a panel on each side
_UNMATCHED = (
    "The table has no column for some variables of the design in view. "
    "Match them, or train a new design with Structure on Auto."
)

Pages = dict[str, "type[View] | Pages"]
VIEWS: Pages = {
    "Data": DataView,
    "Membership": MembershipView,
    "Rules": {
        "In words": RulesInWords,
        "Table": RuleTableView,
        "Matrix": RuleMatrix,
        "Text": RuleText,
        "Operators": Operators,
    },
    "Inference": InferenceView,
    "Surface": SurfaceView,
    "Results": {
        "Fit": FitView,
        "Compare": CompareView,
        "Cross-validation": ValidationView,
        "Rivals": RivalsView,
        "Forecast": ForecastView,
    },
    "Explain": {
        "Importance": ImportanceView,
        "Effects": EffectsView,
        "What if": WhatIfView,
        "Goal seek": GoalSeekView,
    },
    "Network": NetworkView,
    "Problems": ProblemsView,
    "Control": ControlView,
    "Tree": TreeView,
}


def _tabs(pages: Pages, workspace: Workspace, role: str = "") -> LazyTabs:
    makers: dict[str, Callable[[], QWidget]] = {
        name: partial(_tabs, page, workspace, "inner") if isinstance(page, dict) else partial(page, workspace)
        for name, page in pages.items()
    }
    return LazyTabs(makers, role)


@shielded
class Window(QMainWindow):
    """Variables and designs on the left, the views in the middle, training on the right."""

    def __init__(self) -> None:
        super().__init__()
        self.document = Document(self)
        self.workspace = Workspace.around(self.document)
        self.filing, self.autosave = Filing(self, self.workspace), Autosave(self.document)
        self.banner, self.recovery = Banner(), Banner()  # no other message may take the place of lost work
        self.variables = Variables(self.workspace)
        shell = Shell(
            self,
            self.workspace,
            self.filing,
            self.banner,
            self.variables.add,
            self._toggle_training,
            self._view_in_front,
        )
        self.menus = Menus(shell, list(VIEWS))
        self.menus.actions["training_panel"].setCheckable(True)
        self._training_wanted: bool | None = None  # until the user says, it shows whenever there is data
        self._closing = False
        self._lay_out()
        self._connect()
        self.setAcceptDrops(True)
        self._restore_layout()
        for name in ("Data", "Membership"):  # built on demand, they would stall the first import and run
            self.views.build(name)
        self._on_change()

    def _lay_out(self) -> None:
        workspace = self.workspace
        self.welcome = Welcome(self.menus.actions, self.filing.open_example, self.filing.open)
        self.designs = Designs(workspace)
        self.views, self.training = _tabs(VIEWS, workspace), TrainingPanel(workspace)
        left = self._lists = split(Qt.Orientation.Vertical, (self.variables, 3), (self.designs, 2))
        right = self._training_card = panel(column(self.training), "card")
        left.setMinimumWidth(165)
        right.setMinimumWidth(250)
        self._panels = split(Qt.Orientation.Horizontal, (left, 178), (self.views, 870), (right, 296))
        self._panels.setStretchFactor(1, 1)
        self._panels.setSizes([180, 860, 300])
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self._pages.addWidget(self._panels)
        self.setCentralWidget(panel(column(self.recovery, self.banner, (self._pages, 1), margin=6)))
        self.status, self._bar = Status(workspace), QProgressBar(textVisible=False)
        self._bar.setFixedWidth(160)
        self.cancel_import = button(
            "Cancel", "Stop reading the file.", workspace.importer.runner.cancel, "link"
        )
        self._reading = panel(row("Reading the file…", self._bar, self.cancel_import))
        self._writing = label("Writing the file…")
        self.statusBar().addWidget(self.status, 1)
        for widget in (self._reading, self._writing):
            self.statusBar().addPermanentWidget(widget)
            widget.hide()

    def _connect(self) -> None:
        document, importer = self.document, self.workspace.importer
        document.changed.connect(self._on_change)
        document.drafted.connect(lambda: self.setWindowModified(document.modified))
        document.replaced.connect(self._on_replaced)
        document.navigated.connect(self.show_view)
        self.views.currentChanged.connect(self._place_tabs)
        self.views.currentChanged.connect(self._place_training)
        for source in (self.filing, self.autosave, self.workspace.analyst):
            source.failed.connect(self.banner.fail)
        self.autosave.resumed.connect(self._withdraw)
        self.filing.remarked.connect(self.banner.show_message)
        self.filing.written.connect(lambda message: self.statusBar().showMessage(message, 4000))
        self.filing.writer.busy_changed.connect(self._on_writer_change)
        importer.failed.connect(self._on_unreadable)
        importer.imported.connect(self._on_imported)
        importer.progressed.connect(lambda fraction: self._bar.setValue(round(100 * fraction)))
        importer.runner.busy_changed.connect(lambda: self._reading.setVisible(importer.runner.busy))
        self.workspace.trainer.started.connect(self._on_training)

    def _restore_layout(self) -> None:
        settings = QSettings()
        self.resize((self.screen().availableSize() - _FRAME).boundedTo(QSize(1366, 768)))
        for key, restore in (("geometry", self.restoreGeometry), ("panels", self._panels.restoreState)):
            if isinstance(state := settings.value(key), QByteArray):
                restore(state)

    def show_view(self, name: str) -> QWidget:
        """Bring a view, such as "Rules/Matrix", to the front."""
        page: QWidget = self.views
        for part in name.split("/"):
            assert isinstance(page, LazyTabs)
            page = page.open(part)
        return page

    def _view_in_front(self) -> str:
        return self.views.current_path if self.views.isVisible() else ""

    def _toggle_training(self) -> None:
        self._training_wanted = self._training_card.isHidden()
        self._place_training()

    def _place_training(self) -> None:
        project, shown = self.document.project, self._training_wanted
        control = self.views.current_name == "Control"  # which needs the room
        if shown is None:
            shown = project.data is not None or any(design.data for design in project.designs)
            shown &= not control
        self._lists.setHidden(shown and control and self.width() < _ROOM_FOR_CONTROL)
        self._training_card.setVisible(shown)
        self.menus.actions["training_panel"].setChecked(shown)

    def _place_tabs(self) -> None:
        for name, suits in (("Control", may_control), ("Tree", is_tree)):
            wanted = suits(self.document.project.current) or self.views.current_name == name
            self.views.offer(name, wanted)

    def _place_forecast(self) -> None:
        results = self.views.build("Results")
        assert isinstance(results, LazyTabs)
        results.offer("Forecast", has_forecast(self.document.project))

    def _on_change(self) -> None:
        project = self.document.project
        empty = project.data is None and not project.designs
        if empty:
            self.welcome.show_recent(recent_files())
        if (page := self.welcome if empty else self._panels) is not self._pages.currentWidget():
            self._pages.setCurrentWidget(page)
            self.views.setFocus()
        self.setWindowTitle("ANFIS Studio[*]" if empty else f"{self.filing.stem}[*] – ANFIS Studio")
        self.setWindowModified(self.document.modified)
        self.menus.refresh()
        if self.banner.isVisible() and self.banner.notice.text() == _UNMATCHED:
            self.banner.setVisible(needs_matching(project) and project.design().data is None)
        self._place_training()
        self._place_tabs()
        self._place_forecast()

    def _withdraw(self, message: str) -> None:
        if self.banner.notice.text() == message:
            self.banner.hide()

    def _on_replaced(self) -> None:
        self.banner.hide()
        self._training_wanted = None
        if (design := self.document.project.current) is None:
            self.show_view("Data")
        elif design.typed_rules is not None or design.typed_tree_rules:
            typed = (
                at for at, each in enumerate(members(design.system)) if each.name in design.typed_tree_rules
            )
            self.document.select_node(next(typed, 0))
            self.show_view("Rules/Text")
        else:
            self.show_view("Control" if design.loop else "Tree" if is_tree(design) else "Membership")

    def _ask_how_to_read(self, latest: tuple[Origin, Callable[[Origin], None]], table: Table | None) -> None:
        ReadingDialog(self, self.workspace, *latest, table).following_the_importer().open()

    def _on_imported(self, table: Table) -> None:
        self.banner.hide()
        self.show_view("Data")
        importer = self.workspace.importer
        # The main table has a button of its own for this.
        if importer.latest is not None and importer.latest[0] is not importer.source:
            offer = (
                "Import options…",
                "Choose another sheet, or overrule a guess.",
                partial(self._ask_how_to_read, importer.latest, table),
            )
            self.banner.show_message(f"Read {table.name}: {', '.join(guesses(table))}.", offers=[offer])
        elif needs_matching(self.document.project):
            match = self.menus.actions["match"]
            self.banner.show_message(
                _UNMATCHED, offers=[("Match Columns…", match.statusTip(), match.trigger)]
            )

    def _on_training(self) -> None:
        self._training_wanted = True  # it holds the run's progress, its Stop button and any failure
        self._place_training()
        if self.views.current_name == "Data" and (data := self.document.project.data) is not None:
            self.show_view("Results/Forecast" if data.is_forecast else "Membership")

    def _on_unreadable(self, message: str) -> None:
        offers: list[Offer] = []
        if (latest := self.workspace.importer.latest) is not None:
            offers.append(
                (
                    "Import options…",
                    "Say how the file is laid out.",
                    partial(self._ask_how_to_read, latest, None),
                )
            )
        self.banner.show_message(message, "error", offers)

    def offer_recovery(self) -> None:
        """If a window crashed with unsaved work, offer it back."""
        if (path := self.autosave.claim_orphan()) is None:
            return

        def recovered(project: Project) -> None:
            self.document.reset(*with_origin(project, path), saved=False)
            self.autosave.release_orphan(adopt=True)

        def recover() -> None:
            self.filing.reader.start(
                lambda job: load_project(path),
                lambda p: self.filing.when_safe(partial(recovered, p)),
                self.banner.fail,
            )

        when = datetime.fromtimestamp(path.stat().st_mtime).strftime("%d %B, %H:%M")
        offers: list[Offer] = [
            ("Recover", "Open the work as it was last autosaved.", recover),
            ("Discard", "Delete the autosaved work.", partial(self.autosave.release_orphan, adopt=False)),
        ]
        self.recovery.show_message(
            f"ANFIS Studio closed unexpectedly with unsaved work, from {when}.", "warning", offers
        )

    def event(self, event: QEvent) -> bool:
        with painting() if event.type() == QEvent.Type.UpdateRequest else nullcontext():
            return super().event(event)

    def showEvent(self, event: QShowEvent) -> None:
        self.windowHandle().installEventFilter(self.workspace.redraws)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        widget = self.childAt(event.pos())
        while widget is not None and not isinstance(widget, FigureHolder):
            widget = widget.parentWidget()
        if widget is not None and widget.figure is not None:
            self.menus.pop_up_for(widget.figure, event.globalPos())

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if len(paths) == 1:
            self.filing.open(paths[0])
        else:
            self.banner.fail(
                "Drop one file at a time. Checking data and separate targets go in under Data > More."
            )

    def _on_writer_change(self) -> None:
        self._writing.setVisible(self.filing.writer.busy)
        if self._closing and not self.filing.writer.busy:
            QTimer.singleShot(0, self, self.close)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._closing:
            self.menus.finish_typing()
            self.filing.when_safe(partial(setattr, self, "_closing", True))
        if not self._closing or self.filing.writer.busy:  # a file being written is finished first
            event.ignore()
            return
        settings = QSettings()
        settings.setValue("geometry", self.saveGeometry())
        settings.setValue("panels", self._panels.saveState())
        self.hide()
        self.document.blockSignals(True)  # the views are about to be torn down
        end_jobs(self)
        self.autosave.close()
        event.accept()
