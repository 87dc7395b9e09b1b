"""Delimited text gives the clean table's matrix, or says where it is in doubt."""

import gzip
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

CLEAN = [[1.5, -2, 3e-7], [4, 0.25, 6]]
FORMS = {
    "plain": "1.5,-2,3e-7\n4,0.25,6\n",
    "no last newline": "1.5,-2,3e-7\n4,0.25,6",
    "mark and CRLF": "\ufeff1.5,-2,3e-7\r\n4,0.25,6\r\n",
    "CR": "1.5,-2,3e-7\r4,0.25,6\r",
    "tabs": "a\tb c\td\n1.5\t-2\t3e-7\n4\t0.25\t6\n",
    "blanks": "  1.5   -2\t 3e-7\n  4   0.25 6  \n",
    "comma and tab": "1.5,\t-2,\t3e-7\n4,\t0.25,\t6\n",
    "semicolons": "sep=;\n1.5;-2;3e-7\n4;0.25;6\n",
    "decimal commas": "Werte, roh;;\n;;\nx;y;z\n1,5;-2;3E-07\n4;0,25;6\n;;\n",
    "quoted decimal commas": '"1,5",-2,3e-7\n4,"0,25",6\n',
    "quotes": '"a, b","c\n""d""",e\n"1.5","-2","3e-7"\n"4","0.25","6"\n',
    "title": "Run 7; 2024 results\n\nx1,x2,x3\n1.5,-2,3e-7\n\n4,0.25,6\n\n",
    "title with a number": "Run 7\n1.5 -2 3e-7\n4 0.25 6\n",
    "comments": '# 1,2,3 "\n% 4\n1.5,-2,3e-7 # first\n# between\n4,0.25,6\n',
    "margins": ",,,,\n,1.5,-2,3e-7,\n,4,0.25,6,\n",
    "labels": "name,a,b,c\nnorth,1.5,-2,3e-7\nsouth,4,0.25,6\n",
    "labels alone": "r1,1.5,-2,3e-7\nr2,4,0.25,6\n",
    "pandas": ",0,1,2\n0,1.5,-2,3e-7\n1,4,0.25,6\n",
    "R": '"","V1","V2","V3"\n"1",1.5,-2,3e-7\n"2",4,0.25,6\n',
    "R's table": '"V1" "V2" "V3"\n"1" 1.5 -2 3e-7\n"2" 4 0.25 6\n',
    "R without a header": '"1" 1.5 -2 3e-7\n"2" 4 0.25 6\n',
    "decimal commas and blanks": "1,5 -2,0 3,0E-7\n4,0 0,25 6,0\n",
    "Fortran": "1.5 -2 0.3000-006\n4 0.25 0.6000+001\n",
    "typeset": "+1.5,\u22122,3D-07\n4\u00a0,.25,6.\n",
}

FAULTS = [
    ("1,2,3\n4,5\n", "line 2, column 3: the cell is empty or missing"),
    ("1,2\n4,5\n6,7,8\n", "line 1, column 3: the cell is empty or missing, but line 3"),
    ("1,2\n3\n4\n", "line 2, column 2: the cell is empty or missing"),
    ("1,2,3\n4,,6\n", "line 2, column 2: the cell is empty"),
    (",2,3\n4,5,6\n", "line 1, column 1: the cell is empty"),
    ("1,oops,3\n4,5,6\n", 'line 1, column 2: "oops" is not a number'),
    ("1,oops\n4,5\n", 'line 1, column 2: "oops" is not a number'),
    ("oops,2,3\n4,5,6\n", 'line 1, column 1: "oops" is not a number'),
    ("a,1,2\nb,x,y\nc,5,6\n", 'line 2, column 2: "x" is not a number'),
    ("1.5x\n2\n", 'line 1, column 1: "1.5x" is not a number'),
    ("\uff11\n2\n", "line 1, column 1"),
    ("NA,NA\n1,2\n", '"NA" stands for a missing value'),
    ("1,2\n#N/A,3\n4,5\n", 'line 2, column 1: "#N/A" stands for a missing value'),
    ("1,2\n####,3\n", 'line 2, column 1: "####"'),
    ("1;2\n#\u00a1VALOR!;3\n4;5\n", "line 2, column 1"),
    ("1\n#N/D\n4\n", '"#N/D" stands for a missing value'),
    ("********\n2.5\n", '"********" stands for a missing value'),
    ("1.#INF 1.#QNAN\n1 2\n", '"1.#INF" stands for a missing value'),
    ("A =\n 1.0e+03 *\n1 2 3\n4 5 6\n", "may scale the numbers"),
    ("Boston 3 4\nNew York 1 2\nDenver 5 1\n", "line 2 ends in a row of numbers"),
    ("A = 1.5 4.5\n2.5 5.5\n", "line 1 ends in a row of numbers"),
    ("$1,2\n$3,4\n", 'line 1, column 1: "$1" is not a number'),
    ("1,2\n(3),4\n", 'line 2, column 1: "(3)"'),
    ("1,2\n3,4%\n", 'line 2, column 2: "4%"'),
    ("1,2\n3,1e999\n", "too large"),
    ("1,2\n3,4\nSource: me\n", 'line 3, column 1: "Source: me"'),
    ('1,2\n3,"4\n', "quotation mark on line 2"),
    ('1,2\n3,"1,234.5"\n', 'line 2, column 2: "1,234.5" seems to have thousands'),
    ("1;2\n1 234,5;4\n", 'line 2, column 1: "1 234,5" seems to have thousands'),
    ("1;2\n3;1,234\n", 'line 2, column 2: "1,234" may have a thousands separator'),
    ("1;2\n3;1.234\n", "add :decimal=point"),
    ("1,5;2\n3;1.234\n", 'line 2, column 2: "1.234" has a point, but line 1, column 1'),
    ("2,500\n1,000\n", 'line 2, column 2: "000" seems to belong'),
    ("1,5\n2\n", "add :decimal=comma"),
    ("0,1\n.5,.6\n.7,.8\n", "line 1 may be a header of numbers"),
    ("2019,2020\n.5,.6\n.7,.8\n", "add :skip-rows=1"),
    ("id,x\n1,.5\n2,.6\n3,.7\n", "column 1 may be the rows' numbers"),
    ("# Created by Octave\n# name: a\n1 2\n# name: b\n3 4\n", "save with -v7"),
    ("", "no row of numbers"),
    ("1,2\n" * 2000 + "3,\0\n", "line 2001 has a zero byte"),
]


@pytest.mark.parametrize("form", FORMS)
def test_forms(dla, form):
    Path("t.csv").write_bytes(FORMS[form].encode())
    assert_array_equal(dla.read("t.csv"), CLEAN)


@pytest.mark.parametrize(("text", "message"), FAULTS, ids=range(len(FAULTS)))
def test_faults(dla, text, message):
    Path("t.csv").write_text(text)
    assert message in dla.refusal("info", "t.csv")


@pytest.mark.parametrize(
    ("text", "words", "expected"),
    [
        ("0,1\n.5,.6\n.7,.8\n", "skip-rows=1", [[0.5, 0.6], [0.7, 0.8]]),
        ("0,1\n.5,.6\n.7,.8\n", "skip-rows=0", [[0, 1], [0.5, 0.6], [0.7, 0.8]]),
        ("id,x\n1,.5\n2,.6\n3,.7\n", "skip-columns=1", [[0.5], [0.6], [0.7]]),
        ("1;1,234\n", "decimal=comma", [[1, 1.234]]),
        ("1;1.234\n", "decimal=point", [[1, 1.234]]),
        ("9\n1,5\n2\n", "skip-rows=1:decimal=comma", [[1.5], [2]]),
        ("1+2i, 3 - 4im\n2j,TRUE\n", "", [[1 + 2j, 3 - 4j], [2j, 1]]),
    ],
)
def test_remedies(dla, text, words, expected):
    Path("t.csv").write_text(text)
    assert_array_equal(dla.read(f"t.csv:{words}"), expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,5\n7,25\n3,5\n", "decimal commas"),
        ("1,23E+00\n4,56E-03\n", "decimal commas"),
        ("1.234,5\n2.345,5\n", "decimal commas"),
        ("u,1,2\n% fat,3,4\nv,5,6\n", "line 2 is left out as a comment"),
        ("Year,1990,2000\nDE,1.5,2\nFR,3,4.5\n", "header of numbers"),
        ("CHF 1.50,2\nCHF 2.50,3\n", "column 1 is left out"),
        ("Wert\n1,5\n2,25\n", "decimal commas"),
        ("1,234.50\n12,100.25\n", "thousands separators"),
        ("V1 V2\n7 5.5 2.1\n2 3.5 4.1\n", "the rows' names"),
        ("400,450\n.5,.6\n.7,.8\n", "header of numbers"),
        (",a\n7,.5\n3,.6\n", "column 1 is left out"),
        ("a,b,c\n1,2,\n3,4,\n", "line 1 has 3 cells"),
        ("x\nabout 1.5\n2\n", "left out as a heading"),
        ("u,1,2\nv,3,4\nTotal,4,6\n", '"Total", is read as a row'),
        ("1\n\n2\n", "empty row before line 3"),
    ],
)
def test_doubts(dla, text, message):
    Path("t.csv").write_text(text)
    assert message in dla("info", "t.csv")["warning"]


def test_other_files(dla):
    Path("t.csv").write_text(FORMS["plain"], encoding="utf-16")
    assert "UTF-16" in dla.refusal("info", "t.csv")
    Path("t.csv").write_text("Größe,é,ü\n" + FORMS["plain"], encoding="cp1252")
    assert_array_equal(dla.read("t.csv"), CLEAN)
    assert "skip-rows=N" in dla.refusal("info", "t.csv:A")
    Path("t.csv.gz").write_bytes(gzip.compress(b"1,2\n" * 9999)[:-9])
    assert "cannot be read" in dla.refusal("info", "t.csv.gz")
    Path("t.bin").write_bytes(bytes(range(200)))
    assert "HDF5 (.h5" in dla.refusal("info", "t.bin")
    assert "No such file" in dla.refusal("info", "absent.csv")


@pytest.mark.parametrize("code", ["f4", "f8", "c8", "c16"])
def test_round_trip(dla, draw, code):
    """Random bits reach subnormals and NaNs, under a row that could be a header."""
    a = draw((40, 3 * np.dtype(code).itemsize), "u1").view(code).copy()
    a[0], a[1] = [0, 1, 2], [np.inf, -0.0, -np.inf]
    np.save("a.npy", a)
    for name, delimiter in [("t.csv", ","), ("t.tsv", "\t"), ("t.txt.gz", None)]:
        dla("convert", "a.npy", name)
        wide = dla.read(name)
        for found in wide, np.loadtxt(name, wide.dtype, delimiter=delimiter):
            assert_array_equal(found.real, a.real)
            assert_array_equal(found.imag, a.imag)
            assert np.signbit(found[1, 1].real)
        np.savetxt(name, wide, delimiter=delimiter or " ", header="a b\nc")
        assert_array_equal(dla.read(name).real, a.real)
        assert_array_equal(np.load("read.npy").imag, a.imag)


def test_pipes(dla):
    assert_array_equal(dla.read("-", input=FORMS["title"].encode()), CLEAN)
    os.mkfifo("pipe.csv")
    with subprocess.Popen(dla.line("convert", "read.npy", "pipe.csv", "--quiet")):
        assert dla("info", "pipe.csv")["size"] == [2, 3]


def test_ranks(dla, draw):
    """A row is longer than the pieces in which the matrix travels."""
    a = draw((2, 140_000), "i1") / 4
    np.savetxt("t.txt", a, "%g")
    dla("convert", "t.txt", "u.csv", "--grid", "1x2", ranks=3)
    assert_array_equal(np.loadtxt("u.csv", delimiter=","), a)
    Path("t.csv").write_text("1,2\n3\n")
    assert "line 2, column 2" in dla.refusal("solve", "t.csv", ranks=2)
