import errno
import json
import math
import os
import random
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import anfis_studio as anfis
from anfis_studio.core import pacing
from anfis_studio.data import labels
from anfis_studio.data.read.reader import read_text
from anfis_studio.project.file import storage
from anfis_studio.project.file.unknown_fields import unknown_fields
from tests import tables
from tests.systems import tipper, variable

FORMAT_1 = Path(__file__).with_name("format-1.anfis")
LISTED = """day,code,note,x,y
2024-01-01,007,"two
lines",1,2
2024-01-02,008,温度,2,3
,oops,,3,5
2024-01-04,010,"a ""b"" \\n",4,7
2024-01-05,011,last,5,8
"""


@pytest.fixture(scope="module")
def project():
    data = replace(tables.data_of(tables.alloys()), check_table=tables.alloys(30, seed=1))
    open_ended = variable("温度", 0, 10, a=("trapmf", -math.inf, -math.inf, 1, 3), b=("trimf", 0, 5, 10))
    by_hand = anfis.Design("By hand", replace(tipper(), inputs=(tipper().inputs[0], open_ended)))
    messy = read_text(
        "day,code,x,y\n"
        + "".join(f"2024-01-{i:02},{i % 3:03},{'oops' if i == 5 else i / 3},{i % 4}\n" for i in range(1, 29))
    )
    validation = anfis.cross_validate(tables.data_of(messy), folds=2)
    return (
        anfis.Project(tables.data_of(messy), validations=(validation,))
        .adding(by_hand)
        .adding(anfis.run(data))
    )


@pytest.fixture
def path(project, tmp_path):
    anfis.save(project, tmp_path / "p.anfis")
    return tmp_path / "p.anfis"


@pytest.fixture
def listing(monkeypatch, tmp_path):
    """A saved table whose labels count as very many, and the table."""
    monkeypatch.setattr(labels, "MANY_LABELS", 2)
    monkeypatch.setattr(pacing, "_PIECE", 3)
    read = read_text(LISTED)
    anfis.save(anfis.Project(tables.data_of(read)), tmp_path / "p.anfis")
    return tmp_path / "p.anfis", read


def cells(read):
    return [(c.name, c.kind, list(map(c.text, range(len(read)))), c.missing.tolist()) for c in read.columns]


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(document := json.loads(members["project.json"]))
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {"project.json": json.dumps(document)}).items():
            archive.writestr(name, content)


def test_everything_comes_back(project, path):
    loaded = anfis.load_project(path)
    for old, new in zip(project.designs, loaded.designs, strict=True):
        assert vars(old) | {"data": None} == vars(new) | {"data": None}
    assert (loaded.active, loaded.settings, loaded.data.setup) == (1, project.settings, project.data.setup)
    assert loaded.validations[0].table() == project.validations[0].table()
    for old, new in zip(project.data.table.columns, loaded.data.table.columns, strict=True):
        assert (old.name, old.kind, old.strays) == (new.name, new.kind, new.strays)
        np.testing.assert_array_equal(old.values, new.values)
        assert list(map(old.text, range(28))) == list(map(new.text, range(28)))


def test_a_new_process_gives_identical_numbers(project, path):
    code = (
        "import sys, anfis_studio as a; d = a.load_design(sys.argv[1]); print(a.assess(d.system, "
        "d.dataset()).scores(), d.system.evaluate(d.dataset().training.x).sum())"
    )
    printed = subprocess.run(
        [sys.executable, "-c", code, path], capture_output=True, text=True, check=True
    ).stdout
    design = project.current
    total = design.system.evaluate(design.dataset().training.x).sum()
    assert printed.strip() == f"{anfis.assess(design.system, design.dataset()).scores()} {total}"


def test_the_first_format_always_opens():
    """Never save this file again: it stands for what users already have."""
    project = anfis.load_project(FORMAT_1)
    expected = json.loads(FORMAT_1.with_suffix(".json").read_text(encoding="utf-8"))
    assert [design.name for design in project.designs] == list(expected)
    for design in project.designs:
        for each in (design, replace(design, stale=design.refittable).settled()):
            assert anfis.assess(each.system, each.dataset(project.data)).scores() == pytest.approx(
                expected[design.name], rel=1e-5
            )
    assert project.validations
    assert project.designs[0].run.train_rmse


def test_the_second_format_always_opens():
    """Never save this file again either."""
    assert cells(anfis.load_project(FORMAT_1.with_stem("format-2")).data.table) == cells(read_text(LISTED))


def test_very_many_labels_come_back(listing):
    path, read = listing
    assert cells(anfis.load_project(path).data.table) == cells(read)
    rewrite(path, lambda document: document["tables"][0].update(rows=4))
    with pytest.raises(anfis.AnfisError, match="'day' does not have 4 rows"):
        anfis.load_project(path)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda d: d.update(version=99), "newer ANFIS Studio"),
        (lambda d: d.update(format="other"), "not an ANFIS Studio project"),
        (lambda d: d.update(active=9), "damaged"),
        (lambda d: d["tables"][0].update(rows=10**12), "damaged"),
        (lambda d: d["datas"][0]["setup"].update(targets=["gone"]), "no column 'gone'"),
        (lambda d: d["designs"][0]["system"]["rules"][0].update(antecedent=[9, 1]), "membership function 9"),
        (lambda d: d["designs"][0]["system"].update(kind=3), r"designs\[0\].system.kind"),
    ],
)
def test_a_wrong_document_is_refused_with_its_cause(path, change, cause):
    rewrite(path, change)
    with pytest.raises(anfis.AnfisError, match=cause):
        anfis.load_project(path)


@pytest.mark.parametrize("extra", [3, 8])
def test_a_column_of_the_wrong_size_is_refused_unread(path, monkeypatch, extra):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    longer = next(name for name in members if name.endswith(".numbers"))
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {longer: members[longer] + bytes(extra)}).items():
            archive.writestr(name, content)
    opened, really_open = [], zipfile.ZipFile.open

    def noting(archive, name, *args, **options):
        opened.append(getattr(name, "filename", name))
        return really_open(archive, name, *args, **options)

    monkeypatch.setattr(zipfile.ZipFile, "open", noting)
    with pytest.raises(anfis.AnfisError, match=r"does not have \d+ rows"):
        anfis.load_project(path)
    assert "project.json" in opened
    assert longer not in opened


def test_damage_is_either_refused_or_harmless(project, path):
    whole, rng = path.read_bytes(), random.Random(0)
    for trial in range(120):
        at = rng.randrange(len(whole))
        path.write_bytes(
            whole[:at] if trial % 4 == 0 else whole[:at] + bytes([rng.randrange(256)]) + whole[at + 1 :]
        )
        try:
            assert anfis.load_project(path).system == project.system
        except anfis.AnfisError as error:
            assert "p.anfis" in str(error)


def test_an_oversized_project_is_refused_before_it_is_unpacked(path, monkeypatch):
    monkeypatch.setattr(storage, "MAX_BYTES", 1000)
    with pytest.raises(anfis.AnfisError, match="more than a project may hold"):
        anfis.load_project(path)


def test_a_full_disk_leaves_the_old_file_whole(project, path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = path.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(anfis.AnfisError, match="No space left"):
        anfis.save(replace(project, active=0), path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_a_kill_during_a_save_leaves_the_old_file_whole(path):
    before = path.read_bytes()
    code = (
        "import os, sys, zipfile, anfis_studio as a; p = a.load_project(sys.argv[1]); "
        "zipfile.ZipFile.close = lambda _: os._exit(9); a.save(p, sys.argv[1])"
    )
    assert subprocess.run([sys.executable, "-c", code, path]).returncode == 9
    assert path.read_bytes() == before


def records(value, path=""):
    """Every JSON object, with its path, going into the first and the last item of each list."""
    if isinstance(value, dict):
        yield path, value
        for key, item in value.items():
            yield from records(item, f"{path}{key}.")
    elif isinstance(value, list) and value:
        for index in {0, len(value) - 1}:
            yield from records(value[index], f"{path[:-1]}[{index}].")


def test_an_unknown_field_is_refused_by_name_at_any_depth(path):
    with zipfile.ZipFile(path) as archive:
        document = json.loads(archive.read("project.json"))
    places = {place: record for place, record in records(document) if record}
    for record in places.values():
        record["hedge"] = 1
    missed = set(places) - {
        found.removesuffix("hedge") for found in unknown_fields(document, storage._Project)
    }
    assert len(places) > 40
    assert all(place.endswith(("strays.", "options.")) or ".folds[" in place for place in missed), (
        "not mappings"
    )
    rewrite(path, lambda d: d["designs"][1]["system"]["inputs"][0].update(unit="m"))
    with pytest.raises(anfis.AnfisError, match=r"does not know: designs\[1\].system.inputs\[0\].unit\. "):
        anfis.load_project(path)
