import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.recordings import delimited
from bionic_arm_transfer.recordings.table import read_table, write_table

CLEAN = "time,mmg,force\n0.0,1353.48,2\n0.0025,,2.09\n0.005,-1.5e-3,7\n"
VALUES = [[0, 1353.48, 2], [0.0025, np.nan, 2.09], [0.005, -1.5e-3, 7]]


def quoted(text, separator=","):
    lines = text.splitlines()
    return "\n".join(",".join(f'"{cell}"' for cell in line.split(separator)) for line in lines)


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "table.csv").write_bytes(text.encode(encoding))
    return read_table(tmp_path / "table.csv")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r").rstrip(),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        CLEAN.replace(",,", ",NaN,").replace(",", "   "),
        CLEAN.replace(",,", ",NA,"),
        CLEAN.replace(",", ";").replace(".", ","),
        quoted(CLEAN.replace(",", ";").replace(".", ","), ";"),
        CLEAN.replace("\n", ",\n\n  \n,,,\n"),
        "Trial 1 2020, Zoé\nRate,400\n\n" + CLEAN,
        CLEAN.replace("force\n", "force\ns,mV,N\n"),
        CLEAN.replace("\n", ",left arm\n").replace("force,left arm", "force,note"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    table = read(tmp_path, text)
    assert table.columns == ("time", "mmg", "force")
    np.testing.assert_array_equal(table.values, VALUES)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("2.09", "about 2"), "line 3: 'about 2' in column 3"),
        (CLEAN.replace("0.0,", "about 0,"), "line 2: 'about 0' in column 1"),
        (CLEAN.replace("2.09", "1e999"), "line 3: '1e999'"),
        (CLEAN.replace("2.09", "2,09"), "line 3: expected 3 cells, found 4"),
        (CLEAN.replace(",,", ","), "line 3: expected 3 cells, found 2"),
        (CLEAN.replace("1353.48", '"1,353"'), "line 2: a number has a comma, but on line 2"),
        (CLEAN.replace("1353.48", '"1,353.48"'), "line 2: '1,353.48'"),
        (CLEAN.replace("0.005", "0.001"), "line 4: the time goes from 0.0025 to 0.001"),
        (CLEAN.replace("0.005", ""), "line 4: the time is missing"),
        (CLEAN.replace("time", "when"), "no column 'time'"),
        (CLEAN.replace("time", "time (min)"), "the time is in 'min'"),
        (CLEAN.partition("\n")[2], "line 1: expected a row of column names"),
        ("time,mmg\n", "no rows of data"),
        ("\n\n", "is empty"),
        ("1" * 200_000, "has a line of"),
    ],
    ids=lambda value: value[:30],
)
def test_what_could_be_misread_is_refused_with_its_line(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text).times()


def test_utf16_is_named_as_the_cause(tmp_path):
    with pytest.raises(InputError, match="UTF-16"):
        read(tmp_path, CLEAN, "utf-16")


def test_columns_are_found_in_any_case_and_times_are_in_seconds(tmp_path):
    table = read(tmp_path, "Force [N],Time (ms)\n1,0\n2,10\n")
    assert (table.index("force"), table.units) == (0, ("N", "ms"))
    np.testing.assert_allclose(table.times(), [0, 0.01])


def test_a_last_line_that_was_cut_off_is_dropped_with_a_warning(tmp_path, caplog):
    assert len(read(tmp_path, CLEAN + "0.0075,13").values) == 3
    assert "ends in the middle of line 5" in caplog.text


def test_lines_are_counted_across_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", 50)
    monkeypatch.setattr(delimited, "_BLOCK_VALUES", 6)
    table = read(tmp_path, "time,x\n" + "".join(f"{row},1\n\n" for row in range(300)))
    np.testing.assert_array_equal(table.values[:, 0], range(300))
    np.testing.assert_array_equal(table.lines, range(2, 602, 2))


@given(st.lists(st.floats(-1e200, 1e200).filter(lambda x: abs(x) > 1e-200), min_size=1))
def test_numbers_are_read_as_python_reads_them(tmp_path_factory, numbers):
    rows = [(repr(number), f"{number:.6e}", f"{number % 1e6:.4f}") for number in numbers]
    text = "a,b,c\n" + "".join(",".join(row) + "\n" for row in rows)
    values = read(tmp_path_factory.getbasetemp(), text).values
    np.testing.assert_allclose(values, np.array(rows, float), rtol=1e-15)
    np.testing.assert_array_equal(values[:, 2], np.array(rows, float)[:, 2])


@given(st.lists(st.floats(-4e9, 4e9) | st.floats(-2, 2), min_size=1))
def test_numbers_are_written_to_nine_decimals(tmp_path_factory, numbers):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    write_table(path, ["x"], np.array(numbers)[:, None])
    written = [float(line) for line in path.read_text().split()[1:]]
    np.testing.assert_allclose(written, numbers, rtol=2e-16, atol=5.01e-10)


def test_nan_is_an_empty_cell_and_names_stay_text(tmp_path):
    write_table(
        tmp_path / "out.csv", ["time", "=1+1", "a,b"], np.array([[0.9999999999, np.nan, -2]])
    )
    assert (tmp_path / "out.csv").read_text() == 'time,\'=1+1,"a,b"\n1,,-2\n'


def test_a_mutated_table_gives_a_result_or_a_message(tmp_path, fuzz):
    for text in fuzz.mutations(CLEAN, 400):
        with contextlib.suppress(InputError):
            assert np.isfinite(read(tmp_path, text).times()).all()
