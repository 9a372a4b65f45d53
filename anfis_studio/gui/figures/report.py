"""The report with its figures drawn, as HTML or as PDF."""

import base64
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QRectF
from PySide6.QtGui import QGuiApplication, QPageLayout, QPageSize, QPainter, QPdfWriter, QTextDocument

from anfis_studio.files import write_whole
from anfis_studio.gui.figures.charts import figure_of
from anfis_studio.gui.figures.printing import printed
from anfis_studio.project.design import Project
from anfis_studio.project.report import report_html, sections

REPORT_FILTERS = "Web page (*.html);;PDF (*.pdf)"


def _pdf(html: str) -> bytes:
    """Runs in a process of its own: Qt holds the interpreter for seconds while it lays out a long report."""
    _application = QGuiApplication([])
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setResolution(96)
    writer.setPageSize(QPageSize.PageSizeId.A4)
    writer.setPageMargins(QMarginsF(15, 15, 15, 15), QPageLayout.Unit.Millimeter)
    page, document = QRectF(0, 0, writer.width(), writer.height()), QTextDocument()
    document.documentLayout().setPaintDevice(writer)
    document.setPageSize(page.size())
    document.setHtml(html)
    with QPainter(writer) as painter:
        for number in range(document.pageCount()):
            if number:
                writer.newPage()
            painter.resetTransform()
            painter.translate(0, -number * page.height())
            document.drawContents(painter, page.translated(0, number * page.height()))
    return bytes(buffer.data().data())


def write_report(project: Project, project_name: str, path: Path) -> None:
    """Write the report on the design in view, as the extension says."""
    as_pdf = path.suffix.lower() == ".pdf"
    suffix, media = (".png", "png") if as_pdf else (".svg", "svg+xml")
    parts = sections(project, project_name)
    images = {
        chart: f"data:image/{media};base64,"
        + base64.b64encode(printed(figure_of(chart, titled=True), suffix, dpi=170)).decode()
        for part in parts
        for chart in part.charts
    }
    design = project.design()
    html = report_html(f"{design.system.name}: {design.name}" if design.data else design.name, parts, images)
    if not as_pdf:
        write_whole(path, html)
        return
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        write_whole(path, process.submit(_pdf, html).result())
