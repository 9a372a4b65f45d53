"""The status bar's summary of the design in view."""

from anfis_studio.analysis.metrics import figure
from anfis_studio.core.text import counted
from anfis_studio.fis.words.wording import size
from anfis_studio.gui.session.workspace import Workspace
from anfis_studio.gui.views.view import View
from anfis_studio.gui.widgets.controls import ShortLabel, button
from anfis_studio.gui.widgets.layouts import row
from anfis_studio.project.comparison import score_text


class Status(View):
    """Size, errors and the number of problems."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.figures = ShortLabel()
        self.doubt = button(
            "", "See why in the Results view.", lambda: self.document.navigated.emit("Results/Fit"), "link"
        )
        self.problems = button(
            "", "List the problems.", lambda: self.document.navigated.emit("Problems"), "link"
        )
        content = row((self.figures, 1), self.doubt, self.problems)
        content.setContentsMargins(8, 0, 0, 0)
        self.figures.setMinimumHeight(self.problems.sizeHint().height())
        self.lay_out(content)

    def refresh(self) -> None:
        design, analysis, assessment = self.document.design, self.analyst.analysis, self.analyst.assessment
        parts = [size(design.system)] if design else []
        scores = assessment.scores() if assessment else {}
        parts += [f"{name} {score_text(scores, name, figure)}" for name in scores]
        self.figures.setText("     ·     ".join(parts))
        self.problems.setVisible(design is not None)
        if analysis is None or analysis.problems is not None:
            found, verdicts = (
                analysis.problems if analysis else None,
                assessment.verdicts() if assessment else [],
            )
            self.problems.setText(
                "checking…" if found is None else counted(len(found), "problem") if found else "no problems"
            )
            self.doubt.setText(f"⚠ {counted(len(verdicts), 'warning')} about the fit")
            self.doubt.setVisible(bool(verdicts))
