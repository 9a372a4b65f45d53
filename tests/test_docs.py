"""The manual's examples run, and its links lead somewhere."""

import doctest
import importlib
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import anfis_studio as anfis
from anfis_studio.analysis.rivals import learners
from anfis_studio.cli.main import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
WITH_EXAMPLES = [
    path
    for path in sorted((ROOT / "anfis_studio").rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-")) for heading in headings]


def run(arguments):
    if arguments[0] != "report" and not (arguments[0] == "plot" and "-o" in arguments):
        return main(arguments)
    # These start a Qt application of their own, which the window's tests could not share.
    pytest.importorskip("PySide6.QtWidgets", exc_type=ImportError)
    return subprocess.call([sys.executable, "-m", "anfis_studio", *arguments])


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_and_examples_work(page):
    text, scope = page.read_text(encoding="utf-8"), {}
    for name, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]+))?\)", text):
        target = page.parent / (name or page.name)
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(code, scope)
    for command in re.findall(r"^\$ anfis-studio (.*)", text, re.MULTILINE):
        assert run(shlex.split(command, comments=True)) == 0, command


@pytest.mark.parametrize("path", WITH_EXAMPLES, ids=lambda path: path.stem)
def test_docstring_examples_hold(path, monkeypatch):
    monkeypatch.setattr(learners, "RIVALS", learners.RIVALS[:1])  # the manual's page runs them all
    name = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    module, runner = importlib.import_module(name), doctest.DocTestRunner(verbose=False)
    # The package's functions are tested in their own modules, whose names their examples use.
    for examples in doctest.DocTestFinder(recurse=module is not anfis).find(module):
        runner.run(examples)
    assert runner.tries
    assert not runner.failures


@pytest.mark.parametrize("name", anfis.__all__)
def test_public_names_load_and_are_documented(name):
    public = getattr(anfis, name)
    assert public.__doc__
    assert isinstance(public, type) or ">>> " in public.__doc__
    assert any(name in page.read_text(encoding="utf-8") for page in PAGES)
