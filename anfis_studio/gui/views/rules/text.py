"""The rules as text in MATLAB's three forms, with mistakes marked in place."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QColor, QFontDatabase, QKeySequence, QShortcut, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from anfis_studio.core.text import counted
from anfis_studio.fis.system import Rule, System
from anfis_studio.formats.rules.text import RULE_FORMS, RuleError, parse_rules, rule_lines
from anfis_studio.gui.qt.shield import shielded
from anfis_studio.gui.qt.theme import look
from anfis_studio.gui.session.workspace import Workspace
from anfis_studio.gui.views.view import SystemView
from anfis_studio.gui.widgets.controls import Dropdown, button, explained
from anfis_studio.gui.widgets.layouts import column, row
from anfis_studio.gui.widgets.notice import Notice

_MOST_CONDITIONS, _PREVIEW = 50_000, 5_000  # more would take seconds to read back after each keystroke


def _example(system: System) -> str:
    inputs, outputs = (
        [f"{each.name} is {each.mfs[0].name}" for each in variables if each.mfs][:2]
        for variables in (system.inputs, system.outputs)
    )
    return f", such as: If {' and '.join(inputs)} then {outputs[0]}" if inputs and outputs else "."


@shielded
class RuleText(SystemView):
    """Correct text is applied on leaving it. Text with mistakes stays until mended or reverted."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._shown = ""  # the identity of the design whose rules are in the editor
        self.form = Dropdown(
            "How the rules are written out. Any form can be typed.", lambda form: self.invalidate()
        )
        self.form.offer(((form, form.title()) for form in RULE_FORMS), RULE_FORMS[0])
        self.editor, self.errors, self.excerpt = QPlainTextEdit(), Notice(), Notice()
        self.editor.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.editor.setTabChangesFocus(True)
        explained(self.editor, "One rule a line. Ctrl+Enter, or leaving the text, applies it.")
        self.editor.installEventFilter(self)
        self.editor.textChanged.connect(self._on_typed)
        self._pause = QTimer(self, singleShot=True, interval=400)
        self._pause.timeout.connect(self._parse)
        self.apply = button("Apply", "Replace the rules by this text (Ctrl+Enter).", self._apply)
        self.revert = button("Revert", "Drop what was typed and show the system's rules.", self._revert)
        QShortcut(QKeySequence("Ctrl+Return"), self, self._apply)
        self.lay_out(
            column(
                (self.editor, 1),
                self.excerpt,
                self.errors,
                row("Form", self.form, None, self.revert, self.apply),
            )
        )

    def refresh(self) -> None:
        system, design = self.system, self.document.part
        self._shown = design.identity if design else ""
        draft = self.document.draft(self._shown)
        names = [(v.name, [term.name for term in v.mfs]) for v in system.inputs + system.outputs]
        self.editor.setPlaceholderText(f"Type one rule a line{_example(system)}")
        total = len(system.rules)
        conditions = sum(len(rule.antecedent) - rule.antecedent.count(0) for rule in system.rules)
        # A part of the rules cannot be typed in, so it never becomes a draft that would replace them all.
        preview = draft is None and conditions > _MOST_CONDITIONS
        self.editor.setReadOnly(preview or not self.document.editable)
        if preview:
            system = replace(system, rules=system.rules[: max(total * _PREVIEW // conditions, 1)])
        self.excerpt.say(
            f"Showing the first {len(system.rules):,} of {counted(total, 'rule')}. "
            "Together they are too long to edit as text, so edit them in the Table."
            if preview
            else ""
        )
        for widget in (self.apply, self.revert):
            widget.setEnabled(draft is not None)
        if self.differs("text", system.rules, names, self.form.value, self._shown, draft is None):
            text = "\n".join(rule_lines(system, self.form.value)) if draft is None else draft
            if text != self.editor.toPlainText():
                self.editor.blockSignals(True)
                self.editor.setPlainText(text)
                self.editor.blockSignals(False)
            self._parse()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if (
            event.type() == QEvent.Type.FocusOut
            and not self.revert.hasFocus()
            and self.window().isActiveWindow()
        ):
            self._apply()
        return False

    def _on_typed(self) -> None:
        self.document.set_draft(self._shown, self.editor.toPlainText())
        self._pause.start()
        self.invalidate()

    def _parse(self) -> tuple[Rule, ...] | None:
        """The typed rules, or None if there is no draft or it has mistakes."""
        design, draft = self.document.part, self.document.draft(self._shown)
        if design is None or draft is None or design.identity != self._shown:
            self._mark([])
            return None
        rules, errors = parse_rules(design.system, draft)
        self._mark(errors)
        return None if errors else rules

    def _mark(self, errors: list[RuleError]) -> None:
        marks = []
        for error in errors[:200]:
            block = self.editor.document().findBlockByNumber(error.line)
            cursor, style = QTextCursor(block), QTextCharFormat()
            # Qt counts UTF-16 units, and a mistake at the end of a line still needs something to mark.
            start, end = (len(block.text()[:at].encode("utf-16-le")) // 2 for at in (error.start, error.end))
            cursor.setPosition(block.position() + (start if end > start else 0))
            cursor.setPosition(block.position() + end, QTextCursor.MoveMode.KeepAnchor)
            style.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
            style.setUnderlineColor(QColor(look.theme.error))
            style.setBackground(QColor(look.theme.error_base))
            marks.append(mark := QTextEdit.ExtraSelection())
            mark.cursor, mark.format = cursor, style
        self.editor.setExtraSelections(marks)
        self.errors.say([f"Line {error.line + 1}: {error.message}" for error in errors], "error")

    def _apply(self) -> None:
        if (rules := self._parse()) is not None:
            self.edit("Edit rules", lambda system: replace(system, rules=rules))
            self._revert()

    def _revert(self) -> None:
        self.document.set_draft(self._shown, None)
        self.invalidate()
