"""The tab that finds the inputs for a wanted answer."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QWidget

from anfis_studio.analysis.assessment import percent
from anfis_studio.analysis.explain.subject import Subject
from anfis_studio.analysis.seek.goal import Goal
from anfis_studio.analysis.seek.solution import Solution, solve
from anfis_studio.gui.figures.charts import ChartFigure
from anfis_studio.gui.qt.jobs import Runner
from anfis_studio.gui.session.workspace import Workspace
from anfis_studio.gui.views.explain.base import ExplainingView
from anfis_studio.gui.views.goal_form import GoalForm
from anfis_studio.gui.widgets.controls import button, explained, tick_box
from anfis_studio.gui.widgets.job_bar import JobBar
from anfis_studio.gui.widgets.layouts import column, panel, row, scrolling, split
from anfis_studio.gui.widgets.notice import Notice
from anfis_studio.gui.widgets.plots import FigureView
from anfis_studio.gui.widgets.tables import Grid, TextCells
from anfis_studio.model.intervals import LEVEL


class GoalSeekView(ExplainingView):
    """The goal on the left; the inputs that meet it, beside real rows, on the right."""

    found: Subject

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.solution: Solution | None = None
        self._subject: Subject | None = None
        self._names: object = None
        self._saved: Goal | None = None
        self._level = LEVEL
        self._seeker = Runner(self)
        self._seeker.busy_changed.connect(self.invalidate)
        self.form, self._progress = GoalForm(self._turn_page), JobBar(self._seeker)
        self.form.entered.connect(self._seek)
        self.cautious = tick_box("", "Count each output at the worse end of its prediction interval.")
        self.seek = button("Seek", "Find the inputs that meet the goal.", self._seek, "primary")
        self.halt = button("Stop", "Stop the search.", self._seeker.cancel)
        self.verdict, self.warnings = Notice(), Notice()
        self.cells, self.points, self.chart = TextCells(labels=1), TextCells(labels=0), FigureView()
        self.grid = Grid(self.cells, "What was found, beside the most similar training rows as measured.")
        self.grid.hint = "Say on the left what you want, and press Seek."
        self._curve = Grid(self.points, "Each point of the trade-off.")
        explained(self.chart, "The trade-off. Right-click to save the figure.")
        self._trade_off = panel(row((self.chart, 1), (self._curve, 1)))
        actions = row(self.seek, self.halt, (self._progress, 1), None)
        left = panel(column(self.form.page, (scrolling(self.form), 1), self.cautious, actions))
        left.setMinimumWidth(420)
        right = panel(column(self.verdict, self.warnings, (self.grid, 1), (self._trade_off, 1)))
        self.lay_out_body(column(split(Qt.Orientation.Horizontal, (left, 1), (right, 2))))

    def work(self, subject: Subject, advance: Callable[[float], None]) -> Subject:
        _ = subject.inputs, subject.model.has_intervals  # each is too slow for the window's thread
        return subject

    def show_found(self) -> None:
        subject, design = self.found, self.document.design
        self.output.hide()
        self.caption.setText("Find the inputs for the answer you want, and see the most similar real rows.")
        if subject is not self._subject:  # the answer on show was another model's
            self._subject, self.solution = subject, None
            self._seeker.cancel()
        names, saved = (subject.factors, subject.answer_labels), design.goal if design else None
        if names != self._names:
            self.form.ask_about(subject)
            QWidget.setTabOrder(self.form.ties, self.cautious)
        if names != self._names or saved not in (None, self._saved):
            self._names, self._saved, goal = names, saved, saved or Goal()
            self.form.show_goal(goal)
            self.cautious.setChecked(goal.interval is not None)
            self._level, self.solution = goal.interval or LEVEL, None
            self.cautious.setText(f"With a margin: the {percent(self._level)} interval must meet the goal")
        self.cautious.setVisible(subject.model.has_intervals)
        self.halt.setVisible(self._seeker.busy)
        if self.differs("solution", self.solution):
            self._show(self.solution)

    def _show(self, solution: Solution | None) -> None:
        self.verdict.say(
            solution.verdict if solution else "", "info" if solution and solution.met else "warning"
        )
        self.warnings.say(solution.warnings if solution else "", "warning")
        self.cells.show_rows(solution.table() if solution else [])
        self.points.show_rows(solution.trade_off_table() if solution else [])
        for grid in (self.grid, self._curve):
            grid.fit_columns(160, spare=16)
        if solution:  # long names give way, or the last row's figures would be cut off
            self.grid.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        chart = solution.chart() if solution else None
        self.chart.show_figure(ChartFigure(chart) if chart else None)
        self._trade_off.setVisible(chart is not None)

    def _turn_page(self) -> None:
        self.notice.hide()
        with self.notice.catching():
            self.form.turn_page(self.found)

    def _seek(self) -> None:
        subject, self.solution = self.found, None
        self.invalidate()
        with self.notice.catching():
            goal = self.form.goal(
                self._level if self.cautious.isVisible() and self.cautious.isChecked() else None
            )
            self._seeker.start(
                lambda job: solve(subject, goal, job.advance),
                self._keep,
                self.notice.fail,
                self._progress.advance,
            )

    def _keep(self, solution: Solution) -> None:
        self.solution, self._saved, project = solution, solution.goal, self.document.project
        design = project.current
        if self.document.editable and design and design.goal != solution.goal:
            self.document.apply("Goal Seek", project.with_design(replace(design, goal=solution.goal)))
