"""The tab that answers for one row as its inputs move, and says why."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView

from anfis_studio.analysis.explain.charts import contribution_chart
from anfis_studio.analysis.explain.one_row import RowExplanation, explain_row
from anfis_studio.analysis.explain.subject import Factor, Subject
from anfis_studio.gui.figures.charts import ChartFigure
from anfis_studio.gui.qt.jobs import Runner
from anfis_studio.gui.session.workspace import Workspace
from anfis_studio.gui.views.explain.base import ExplainingView
from anfis_studio.gui.views.explain.controls import FactorControls
from anfis_studio.gui.widgets.controls import ShortLabel, explained, show_value, spin_box
from anfis_studio.gui.widgets.layouts import column, panel, row, scrolling, split
from anfis_studio.gui.widgets.notice import Notice
from anfis_studio.gui.widgets.plots import FigureView
from anfis_studio.gui.widgets.tables import Grid, TextCells


class WhatIfView(ExplainingView):
    """Sliders on the left; the answer, its interval, and the inputs and rules behind it on the right."""

    found: Subject

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.shown: RowExplanation | None = None
        self._factors: tuple[Factor, ...] = ()
        self._row = np.empty(0)
        self._answerer = Runner(self)
        self.controls, self.answer, self.doubts = (
            FactorControls(self.invalidate),
            ShortLabel(role="heading"),
            Notice(2),
        )
        self.controls.entered.connect(self._enter)
        self.start_row = spin_box(1, 1, "Set every input as in this row of the table.", self._take_row)
        self._starter = panel(row("Start from row", self.start_row, None))
        self.chart, self.rules = FigureView(), TextCells(labels=2)
        explained(self.chart, "What each input adds to the average answer. Right-click to save the figure.")
        self.grid = Grid(
            self.rules,
            "The rules that fire here: each one's normalised strength, own answer and part.",
        )
        left = panel(column(self._starter, self.controls.page, (scrolling(self.controls), 1), self.doubts))
        upper = split(Qt.Orientation.Horizontal, (left, 2), (self.chart, 3))
        self.lay_out_body(
            column(self.answer, (split(Qt.Orientation.Vertical, (upper, 5), (self.grid, 2)), 1))
        )

    def work(self, subject: Subject, advance: Callable[[float], None]) -> Subject:
        _ = subject.typical, subject.inputs  # each takes a pass over the rows
        return subject

    def show_found(self) -> None:
        subject = self.found
        self.caption.setText(f"The average answer is estimated from {subject.origin}.")
        self.offer_outputs(subject.answer_labels)
        self._starter.setVisible(subject.source is not None)
        if subject.source is not None:
            self.start_row.setMaximum(max(len(subject.source.table), self.start_row.value()))
        if subject.factors != self._factors:  # otherwise the same question is put to the new design
            self._factors, self._row = subject.factors, subject.rows[subject.typical]
            if subject.source is not None:
                show_value(self.start_row, int(subject.source.rows[subject.typical]) + 1)
        values = self._row
        self.controls.show_row(subject, values)
        if self.differs("row", subject, values.tobytes()):
            self._answerer.follow(lambda job: explain_row(subject, values), self._answered, self.notice.fail)
        if (
            self.shown
            and self.shown.subject is subject
            and self.differs("shown", self.shown, self.output.value)
        ):
            self._show(self.shown, self.output.value)

    def _answered(self, shown: RowExplanation) -> None:
        self.shown = shown
        if shown.subject.recipe.classes:
            self.output.offer(enumerate(shown.subject.answer_labels), shown.outputs_of_note()[0])
        self.invalidate()

    def _show(self, shown: RowExplanation, output: int) -> None:
        self.answer.setText(shown.sentence(output))
        self.doubts.say([f"Take care: {doubt}." for doubt in shown.doubts], "warning")
        answered = not np.isnan(shown.answer).any()
        self.chart.show_figure(ChartFigure(contribution_chart(shown, output)) if answered else None)
        table = shown.rule_table(output)
        self.rules.show_rows(table)
        if self.differs("columns", table[0]):
            self.grid.fit_columns(260, spare=36)
            self.grid.horizontalHeader().setStretchLastSection(False)
            self.grid.horizontalHeader().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)

    def _take_row(self, number: int) -> None:
        with self.notice.catching():
            self._row = self.found.table_row(number)
        self.invalidate()

    def _enter(self, at: int, text: str) -> None:
        with self.notice.catching():
            values = self._row.copy()
            values[at] = self.found.factors[at].value_of(text)
            self._row = values
        self.invalidate()
