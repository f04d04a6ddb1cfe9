import numpy as np
import pytest

from tests.data.reading.support import closes, dated, lines, weekdays


def column(*cells, separator=";"):
    return dated(weekdays(len(cells)), cells, f"Date{separator}Close", separator)


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("1,234.5", 1234.5), ("1.234,5", 1234.5), ("1 234,5", 1234.5), ("1\u202f234,5", 1234.5),
        ("1'234.5", 1234.5), ("1,23,456.5", 123456.5), ("1 234 567", 1234567), ("0,125", 0.125),
        ("$12.5", 12.5), ("R$ 12,5", 12.5), ("12,5 €", 12.5), ("12.5 USD", 12.5), ("฿12.5", 12.5),
        ("-$12.5", -12.5), ("$-12.5", -12.5), ("($12.5)", -12.5), ("−12.5", -12.5),
        ("12,5-", -12.5),
        ("１２.５", 12.5), ("1.25E+01", 12.5), ("1,25E+01", 12.5), ("+12.5", 12.5), ("4.5%", 4.5),
        ("1.1K", 1100), ("2,35M", 2350000), ('="12.5"', 12.5), ("'12.5", 12.5), (".5", 0.5),
    ],
)  # fmt: skip
def test_one_number_in_many_spellings(read, cell, value):
    assert closes(read(column(cell))) == [value]


@pytest.mark.parametrize("mark", [".", ","])
def test_floats_are_exact(read, mark):
    values = np.random.default_rng(0).uniform(1, 2000, 300).tolist()
    assert closes(read(column(*(repr(value).replace(".", mark) for value in values)))) == values


@pytest.mark.parametrize("cell", ["", ".", "-", "--", "null", "NaN", "N/A", "#N/A N/A", "inf"])
def test_marks_of_a_missing_value(read, cell):
    assert closes(read(column("10.5", cell, "11.5"))) == [10.5, 11.5]


@pytest.mark.parametrize("cell", ["about 12", "12..5", "1,23.5", "12.5x", "0x1A", "12 5"])
def test_other_text_is_named(refusal, cell):
    assert f"row 3, column 'Close' holds '{cell}'" in refusal(column("10.5", cell, "11.5"))


def test_a_mark_that_the_rest_contradicts_is_named(refusal):
    assert "row 4" in refusal(column("10.5", "10.75", "11,5"))


@pytest.mark.parametrize(("mark", "other"), [".,", ",."])
def test_two_readings_are_refused_with_both_and_the_option(read, refusal, mark, other):
    text = column(f"119{mark}380", f"120{mark}104")
    message = refusal(text)
    for part in ("row 2", "119.38,", "119380,", '--decimal ","', 'decimal = "."'):
        assert part in message
    assert closes(read(text, decimal=mark)) == [119.38, 120.104]
    assert closes(read(text, decimal=other)) == [119380, 120104]


def test_another_column_settles_the_mark(read):
    rows = ['08.01.2024,"119.380","8,73M"', '18.01.2024,"120.104",""', '19.01.2024,"120.001",""']
    assert closes(read(lines("Data,Último,Vol.", *rows))) == [119380, 120104, 120001]


def test_neighbours_settle_the_mark(read):
    assert closes(read(column("998", "1.002", "1.010"))) == [998, 1002, 1010]
    assert closes(read(column("12", "12.125", "12.375"))) == [12, 12.125, 12.375]


def test_three_decimals_in_a_plain_csv(read):
    assert closes(read(column("110.250", "110.375", separator=","))) == [110.25, 110.375]


def test_three_decimals_beside_an_ungrouped_count(read):
    text = lines("<DATE>\t<CLOSE>\t<TICKVOL>", "2024.01.08\t110.250\t48632")
    assert closes(read(text)) == [110.25]


def test_one_late_cell_settles_a_long_column(read, monkeypatch):
    monkeypatch.setattr("data.reading.numbers.SAMPLE_CELLS", 20)
    assert closes(read(column(*["1,250"] * 199, "1,25")))[0] == 1.25
