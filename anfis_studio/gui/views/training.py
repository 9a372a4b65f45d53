"""The Training panel: what to train, the buttons, and the loss as it falls."""

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QProgressBar

from anfis_studio.analysis.plots.fit_charts import confusions, fit_chart, loss_chart, step_name
from anfis_studio.analysis.rules.highlight import with_rule_lit
from anfis_studio.core.text import counted, number
from anfis_studio.data.prepare.data import Data
from anfis_studio.gui.figures.charts import ConfusionFigure
from anfis_studio.gui.qt.jobs import Runner
from anfis_studio.gui.qt.theme import look
from anfis_studio.gui.session.workspace import Workspace
from anfis_studio.gui.views.options_form import OptionsForm
from anfis_studio.gui.views.view import View
from anfis_studio.gui.widgets.chart_view import ChartView
from anfis_studio.gui.widgets.controls import Dropdown, ShortLabel, button, label, take_turns
from anfis_studio.gui.widgets.layouts import column, form, panel, row, scrolling
from anfis_studio.gui.widgets.method_list import MethodList
from anfis_studio.gui.widgets.notice import Notice
from anfis_studio.gui.widgets.plots import FigureView
from anfis_studio.learn.catalogue import STRUCTURES
from anfis_studio.learn.start.structures import Size, preview
from anfis_studio.project.runs import at_lowest_checking_error
from anfis_studio.project.settings import AUTO, CURRENT, STRUCTURE_LABELS, Settings

_ROOM_FOR_TWO_PLOTS = 640  # a screen's height; 1366x768 at 125 % has less, and Results has the second plot


def _size(data: Data, settings: Settings) -> Size:
    options: dict[str, Any] = {
        o.name: settings.options[o.name] for o in settings.structure_options if o.name in settings.options
    }
    return preview(settings.structure, data.dataset.training.x, data.dataset.training.y, **options)


class TrainingPanel(View):
    """Choices above, plots below."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._trainer, self._sizer = workspace.trainer, Runner(self)
        self.structure = Dropdown(
            "Where the rules come from. Auto tries several and keeps the best.", self._choose
        )
        self.method = MethodList(self._choose)
        self.size_note, self.refusal = ShortLabel(role="muted"), Notice()
        self.unfold = button(
            "Options", "Show or hide the options of the structure and the method.", self._unfold, "link"
        )
        self.options = OptionsForm(workspace)
        self._option_area = scrolling(panel(column(self.options, None)))
        self._option_area.hide()
        self.train = button(
            "Train", "Learn a new design from the training rows (F5).", self._trainer.train, "primary"
        )
        self.stop = button(
            "Stop", "End the run and keep the best system so far (Shift+F5).", self._trainer.stop
        )
        self.resume = button(
            "Continue", "Train the design in view further, as a new design (F6).", self._trainer.resume
        )
        self._bar, self.status = QProgressBar(textVisible=False), ShortLabel(role="muted")
        self.loss, self.fit, self.confusion = (
            ChartView(),
            ChartView("Click a point to see its rules fire."),
            FigureView(),
        )
        self.fit.picked.connect(workspace.follow_point)
        self.remarks = Notice(most_lines=2)
        self.lowest = button(
            "", "Keep that epoch as a design of its own, like MATLAB's chkFIS.", self._take_lowest, "link"
        )
        self._blank = label("The error will be plotted here as it falls.", "muted", wrap=True)
        self._blank.setAlignment(self._hint.alignment())
        content = column(
            label("Training", "heading"),
            form(("Structure", self.structure), ("Method", self.method)),
            row(self.unfold, None, self.size_note),
            self.refusal,
            (self._option_area, 10),
            row((self.train, 1), self.stop, self.resume),
            self._bar,
            self.status,
            self.remarks,
            (self.loss, 1),
            self.lowest,
            (self.fit, 1),
            (self.confusion, 1),
            (self._blank, 1),
        )
        self.lay_out(content, margin=8)

    def refresh(self) -> None:
        self._show_settings()
        self._show_run()
        self._show_fit()
        self._blank.setVisible(self.loss.isHidden() and self.fit.isHidden() and self.confusion.isHidden())

    def _show_settings(self) -> None:
        project, busy = self.document.project, self._trainer.busy
        settings, data, folded = project.settings, project.data, self._option_area.isHidden()
        take_turns(self.train, self.stop, busy=busy)
        if busy and self.resume.hasFocus():
            self.stop.setFocus()
        self.resume.setEnabled(not busy and project.current is not None and project.current.data is not None)
        if self.differs("fold", folded):
            self.unfold.setIcon(look.icon("chevron-right" if folded else "chevron-down", look.theme.accent))
        if not self.differs("settings", settings, data):
            return
        self.structure.offer(STRUCTURE_LABELS.items(), settings.structure)
        self.method.show_method(settings.method)
        self._option_area.setMaximumHeight(
            min(len(settings.declared) + 1, 7) * (self.method.sizeHint().height() + 6)
        )
        self.size_note.setText("with its own inputs and outputs" if settings.structure == CURRENT else "")
        self.refusal.say("")
        self._sizer.cancel()
        if data is not None and settings.structure in STRUCTURES:
            self._sizer.start(
                lambda job: _size(data, settings),
                self._show_size,
                lambda text: self.refusal.say(text, "warning"),
            )

    def _show_size(self, size: Size) -> None:
        parameters = size.premise_parameters + size.consequent_parameters
        self.size_note.setText(f"{counted(size.rules, 'rule')}, {parameters:,} parameters")
        self.refusal.say(size.refusal or "", "warning")

    def _show_run(self) -> None:
        frame, design, failure = self._trainer.frame, self.document.design, self._trainer.failure
        # Until a run's first frame, the last one stays on show: a short run then never moves the layout.
        run = design.run if design and frame is None else None
        self._bar.setValue(round(100 * frame.fraction) if frame else 0)
        self._bar.setVisible(frame is not None)
        if not self.differs("run", frame, run, failure, self._trainer.busy, self._trainer.position):
            return
        losses, settings = frame or run, self.document.project.settings
        # Given a structure to start from, Auto trains it epoch by epoch.
        method = run.method if run else settings.method if settings.structure == AUTO else ""
        step = step_name(method)
        self.loss.setVisible(losses is not None)
        if self.differs("loss", losses) and losses is not None:
            chart = loss_chart(losses.train_rmse, losses.check_rmse, run.best_epoch if run else 0, method)
            self.loss.show_chart(replace(chart, y_label="RMSE"))  # a longer title is cut off here
        if run is not None and not self._trainer.busy:
            ending = "Stopped after" if run.stopped else "Ran"
            kept = f"; kept {step} {run.best_epoch:,}" * (run.best_epoch != len(run.train_rmse))
            self.status.setText(
                f"{ending} {counted(len(run.train_rmse), step)} in {number(run.seconds, 2)} s{kept}"
            )
            self.lowest.setText(f"Use {step} {run.check_epoch}, the best in checking")
        else:
            self.status.setText(self._progress_text(step))
        self.lowest.setEnabled(not self._trainer.busy)
        self.lowest.setVisible(run is not None and run.checks_better_elsewhere)
        notices = design.notes if design and run else []
        self.remarks.say(
            failure or notices, "error" if failure else "warning" if design and design.set_aside else "info"
        )

    def _progress_text(self, step: str) -> str:
        frame, position = self._trainer.frame, self._trainer.position
        if not self._trainer.busy:
            return ""
        text = f"{step.title()} {len(frame.train_rmse):,}  {frame.stage}" if frame else "Starting…"
        return f"Run {position}: {text}" if position else text

    def _show_fit(self) -> None:
        assessment, slot, design = self.analyst.assessment, self.document.slot, self.document.design
        if assessment is None and self.analyst.analysis is None and design and self.document.project.data:
            return  # the figures are on their way; keep the layout still
        classes = bool(assessment and assessment.dataset.recipe.classes)
        roomy = self.screen().availableSize().height() >= _ROOM_FOR_TWO_PLOTS
        self.fit.setVisible(roomy and assessment is not None and not classes)
        self.confusion.setVisible(roomy and classes)
        output = slot.index * (slot.role == "output" and self.analyst.part_assessment is not None)
        if assessment is not None and self.differs("fit", assessment, output, self.document.rule):
            if classes:
                self.confusion.show_figure(
                    ConfusionFigure(confusions(assessment)[list(assessment.fits).index(assessment.judged)])
                )
            else:
                chart = replace(fit_chart(assessment, output), y_label="predicted")
                self.fit.show_chart(
                    *with_rule_lit([chart], assessment, design.system if design else None, self.document.rule)
                )

    def _choose(self, _: object) -> None:
        project = self.document.project
        structure, method = self.structure.value, self.method.value
        # These choose their own structure, so the newer choice wins.
        if method in ("mamdani", "incremental", "aggregated") and structure != AUTO:
            structure, method = (AUTO, method) if method != project.settings.method else (structure, AUTO)
        if (settings := project.settings.choosing(structure, method)) != project.settings:
            self.document.apply("Change training settings", replace(project, settings=settings))

    def _unfold(self) -> None:
        self._option_area.setVisible(self._option_area.isHidden())
        self.invalidate()

    def _take_lowest(self) -> None:
        if (design := self.document.project.current) is not None:
            with self.notice.catching():
                self.document.add_design("Use the best checking epoch", at_lowest_checking_error(design))
