"""Running exports. A runner takes (system, rows) pairs and gives (outputs, flags) for each, in one call."""

import re
import runpy
import shutil
import subprocess

import numpy as np
import pytest

from anfis_studio.formats.catalogue import ExportOptions
from anfis_studio.formats.export import render, save
from tests.formats import plc

STRICT = ("-Wall", "-Wextra", "-Werror", "-pedantic", "-Wshadow", "-Wconversion", "-Wdouble-promotion")


def run(folder, tool, *arguments, check=True):
    """What a program printed. The test is skipped if the program is not installed."""
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    done = subprocess.run(
        [tool, *map(str, arguments)], cwd=folder, capture_output=True, encoding="utf-8", errors="replace"
    )
    assert done.returncode == 0 or not check, (done.stdout + done.stderr)[-3000:]
    return done.stdout + done.stderr if check else done


def _split(flat, cases):
    """Outputs and flags from numbers that run row after row, case after case."""
    sizes = [len(rows) * (len(system.outputs) + 1) for system, rows in cases]
    parts = np.split(flat, np.cumsum(sizes)[:-1])
    tables = [part.reshape(len(rows), -1) for part, (_, rows) in zip(parts, cases, strict=True)]
    return [(table[:, :-1], table[:, -1]) for table in tables]


_DRIVER = """
#include <stdio.h>
static void drive(int (*evaluate)(const REAL_TYPE *, REAL_TYPE *), int rows, size_t inputs, size_t outputs,
                  FILE *from, FILE *to) {
    REAL_TYPE x[64], y[64];
    while (rows-- && fread(x, sizeof *x, inputs, from)) {
        y[outputs] = (REAL_TYPE)evaluate(x, y);
        fwrite(y, sizeof *y, outputs + 1, to);
    }
}
int main(void) {
    FILE *from = fopen("rows", "rb"), *to = fopen("results", "wb");
    CALLS
    return fclose(to);
}
"""


def _compiled(folder, cases, sources, precision, compiler, *flags):
    calls = [
        f"drive(m{n}_evaluate, {len(rows)}, {len(system.inputs)}, {len(system.outputs)}, from, to);"
        for n, (system, rows) in enumerate(cases)
    ]
    driver = _DRIVER.replace("REAL_TYPE", precision).replace("CALLS", "\n".join(calls))
    (folder / "all.c").write_text("\n".join([*sources, driver]), encoding="utf-8")
    number = {"double": np.float64, "float": np.float32}[precision]
    np.concatenate([rows.ravel() for _, rows in cases]).astype(number).tofile(folder / "rows")
    run(folder, compiler, *flags, "all.c", "-o", "all.exe", "-lm")
    run(folder, str(folder / "all.exe"))
    return _split(np.fromfile(folder / "results", number).astype(float), cases)


def run_c(folder, cases, format="c", compiler=("gcc", "-std=c99"), **options):
    options = ExportOptions(**options)
    sources = [render(system, format, f"m{n}", options).content for n, (system, _) in enumerate(cases)]
    return _compiled(folder, cases, sources, options.precision, *compiler, *STRICT)


def run_st(folder, cases, **options):
    options, sources = ExportOptions(**options), [plc.PRELUDE]
    for n, (system, _) in enumerate(cases):
        text = render(system, "st", f"m{n}", options).content
        pins = re.findall(r"^    ((?:in|out)(?:_\w+)?) : L?REAL;", text, re.MULTILINE)
        count = len(system.inputs)
        sources += [
            plc.as_cpp(text),
            f"int m{n}_evaluate(const {options.precision} *x, {options.precision} *y) {{",
            f"static FB_M{n} block;",
            *(f"block.{pin.upper()} = x[{i}];" for i, pin in enumerate(pins[:count])),
            "block.call();",
            *(f"y[{i}] = block.{pin.upper()};" for i, pin in enumerate(pins[count:])),
            "return block.STATUS; }",
        ]
    results = _compiled(folder, cases, sources, options.precision, "g++", "-std=c++17")
    for (system, _), (outputs, flags) in zip(cases, results, strict=True):
        # For a bad input a PLC gets the middle of each range, where the other languages give NaN.
        assert np.allclose(outputs[flags == 2], [variable.middle for variable in system.outputs])
        outputs[flags == 2] = np.nan
    return results


def run_python(folder, cases, **options):
    results = []
    for system, rows in cases:
        save(system, folder / "m.py", **options)
        results.append(runpy.run_path(str(folder / "m.py"))["evaluate_with_flags"](rows))
    return results


def octave(folder, script):
    (folder / "script.m").write_text(script, encoding="utf-8")
    return run(folder, "octave-cli", "--norc", "--no-history", "--quiet", "script.m")


def run_matlab(folder, cases, **options):
    # Octave can be told to refuse the syntax that MATLAB does not share.
    lines = ["from = fopen('rows'); to = fopen('results', 'w'); assert(true);"]
    lines.append("warning('error', 'Octave:language-extension');")
    for n, (system, rows) in enumerate(cases):
        save(system, folder / f"m{n}.m", **options)
        lines.append(f"[y, flags] = m{n}(fread(from, {list(rows.shape[::-1])}, 'double')');")
        lines.append("fwrite(to, [y, flags]', 'double');")
    np.concatenate([rows.ravel() for _, rows in cases]).tofile(folder / "rows")
    octave(folder, "\n".join([*lines, "fclose(to); warning('off', 'Octave:language-extension');"]))
    return _split(np.fromfile(folder / "results"), cases)


def run_fuzzylite(folder, name, rows):
    """The outputs of a .fll, .fcl or .fis file, sampled finely. fuzzylite reports faults only by printing."""
    if name.endswith(".fcl"):  # fuzzylite wants ACCU with each output, where the standard does not have it
        text = (folder / name).read_text(encoding="utf-8").replace("  ACCU : MAX;\n", "")
        (folder / name).write_text(text.replace("  METHOD :", "  ACCU : MAX;\n  METHOD :"), encoding="utf-8")
    if not name.endswith(".fll"):
        assert not run(
            folder, "fuzzylite", "-i", name, "-if", name[-3:], "-o", "m.fll", "-of", "fll", "-decimals", 17
        )
    text = (folder / "m.fll").read_text(encoding="utf-8")
    (folder / "m.fll").write_text(re.sub(r"(defuzzifier: \w+) \d+", r"\1 4000", text), encoding="utf-8")
    np.savetxt(folder / "rows.fld", rows, fmt="%.17f")
    options = "-i m.fll -if fll -o out.fld -of fld -d rows.fld -decimals 14 -dheader false -dinputs false"
    assert not run(folder, "fuzzylite", *options.split())
    return np.loadtxt(folder / "out.fld", ndmin=2)
