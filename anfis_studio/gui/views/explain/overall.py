"""The tabs that explain a design over its data: importance with interactions, and effects."""

from collections.abc import Callable

from PySide6.QtWidgets import QGridLayout

from anfis_studio.analysis.explain.charts import (
    ABOUT_EFFECTS,
    ABOUT_IMPORTANCE,
    effect_chart,
    importance_chart,
    interaction_chart,
)
from anfis_studio.analysis.explain.explanation import Explanation, explanation_of
from anfis_studio.analysis.explain.subject import Subject
from anfis_studio.gui.figures.charts import ChartFigure
from anfis_studio.gui.session.workspace import Workspace
from anfis_studio.gui.views.explain.base import ExplainingView
from anfis_studio.gui.widgets.controls import explained, label
from anfis_studio.gui.widgets.layouts import column, row
from anfis_studio.gui.widgets.pager import Pager
from anfis_studio.gui.widgets.plots import FigureView

_A_PAGE, _ACROSS = 9, 3


class _OverallView(ExplainingView):
    found: Explanation
    with_effects = True

    def work(self, subject: Subject, advance: Callable[[float], None]) -> Explanation:
        return explanation_of(subject, advance, with_effects=self.with_effects)

    def show_found(self) -> None:
        self.caption.setText(f"Over {self.found.subject.origin}.")
        self.offer_outputs(self.found.subject.answer_labels)


class ImportanceView(_OverallView):
    """Which inputs matter, and which pairs act together."""

    with_effects = False

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.importance, self.interactions = FigureView(), FigureView()
        self._pairs = label(role="muted", wrap=True)
        explained(self.importance, "Importance of the inputs. Right-click to save the figure.")
        explained(self.interactions, "The strongest interactions. Right-click to save the figure.")
        left = column(
            label("Importance", "heading"), label(ABOUT_IMPORTANCE, "muted", wrap=True), (self.importance, 1)
        )
        right = column(label("Interactions", "heading"), self._pairs, (self.interactions, 1))
        self.lay_out_body(row((left, 1), (right, 1)))

    def show_found(self) -> None:
        super().show_found()
        if self.differs("charts", self.found, output := self.output.value):
            self.importance.show_figure(ChartFigure(importance_chart(self.found)))
            pairs = interaction_chart(self.found, output)
            self.interactions.show_figure(ChartFigure(pairs) if pairs.y_names else None)
            self._pairs.setText(
                "How much one input's effect depends on the other."
                if pairs.y_names
                else "None: no input's effect depends on another."
            )


class EffectsView(_OverallView):
    """Each input's effect, the most important first."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.plots, self._grid = [FigureView() for _ in range(_A_PAGE)], QGridLayout()
        self.page = Pager(self.invalidate, _A_PAGE)
        for plot in self.plots:
            explained(plot, "An input's effect. Right-click to save the figure.")
        self.lay_out_body(
            column(row((label(ABOUT_EFFECTS, "muted", wrap=True), 1), self.page), (self._grid, 1))
        )

    def show_found(self) -> None:
        super().show_found()
        names = list(self.found.effects)
        shown = [names[at] for at in self.page.page_of(names)]
        if not self.differs("charts", self.found, self.output.value, self.page.value):
            return
        across = 2 if len(names) <= 4 else _ACROSS
        for at, plot in enumerate(self.plots):
            self._grid.addWidget(plot, *divmod(at, across))
            plot.setVisible(at < len(shown))
            if at < len(shown):
                chart = effect_chart(self.found, shown[at], self.output.value)
                plot.show_figure(ChartFigure(chart, with_legend=False))
