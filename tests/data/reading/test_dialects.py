"""A known series, written in random dialects, reads back the same. Damage never crashes."""

import contextlib
import csv
import io

import pandas as pd
from babel.dates import format_date
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support import random_prices
from updown.data.errors import InputError

HEADERS = [
    ("utf-8", "Date Open High Low Close"),
    ("utf-16", "<DATE> <OPEN> <HIGH> <LOW> <CLOSE>"),
    ("cp1252", "Fecha Apertura Máximo Mínimo Último"),
    ("utf-8-sig", "วันเดือนปี ราคาเปิด สูงสุด ต่ำสุด ล่าสุด"),
    ("gb18030", "日期 开盘 高 低 收盘"),
]
FORMATS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m-%d-%y", "%Y%m%d", "%b %d, %Y"]
DATES = [
    *(lambda day, form=form: day.strftime(form) for form in FORMATS),
    *(lambda day, locale=locale: format_date(day, "d MMMM y", locale) for locale in ("de", "fr")),
    lambda day: f"{day:%d/%m}/{day.year + 543}",
    lambda day: f"{day:%Y-%m-%d} 00:00:00+05:30",
    lambda day: str(int(day.timestamp()) - 7200),
    lambda day: str((day - pd.Timestamp("1899-12-30")).days),
]
MARKS = [("", "."), (",", "."), ("'", "."), ("", ","), (".", ","), (" ", ",")]
QUICK = {"suppress_health_check": [HealthCheck.function_scoped_fixture]}


@st.composite
def exports(draw):
    def pick(*choices):
        return draw(st.sampled_from(choices))

    start = pick("1988-10-03", "1999-12-01", "2012-02-06", "2023-06-01")
    prices = (random_prices(45, draw(st.integers(0, 99)), start) * pick(0.1, 10, 9_999)).round(2)
    (encoding, names), write_date, (group, mark) = pick(*HEADERS), pick(*DATES), pick(*MARKS)
    money, marks = pick("{}", "${}", "{} EUR"), str.maketrans({",": group, ".": mark})
    rows = [
        [write_date(day), *(money.format(f"{value:,.2f}".translate(marks)) for value in bar)]
        for day, bar in zip(prices.index, prices.to_numpy(), strict=True)
    ][:: pick(1, -1)]
    names = pick(names, names.upper())
    order = draw(st.permutations(range(5)))
    table = [[row[at] for at in order] for row in [names.split(), *rows]]
    table.insert(draw(st.integers(2, 40)), pick([], [""] * 5))
    text = io.StringIO()
    csv.writer(
        text,
        delimiter=pick(",", ";", "\t", "|"),
        quoting=pick(csv.QUOTE_MINIMAL, csv.QUOTE_ALL),
        lineterminator=pick("\n", "\r\n", "\r"),
    ).writerows([*pick([], [["History, 2024"], []]), *table, *pick([], [["Source: us"]])])
    if encoding in ("cp1252", "gb18030") and set("éû") & set(text.getvalue()):
        encoding = "utf-8"  # French months under another language's header show no code page.
    return prices, text.getvalue().encode(encoding)


@settings(max_examples=150, **QUICK)
@given(exports())
def test_every_dialect_reads_back(read, export):
    prices, content = export
    pd.testing.assert_frame_equal(read(content).bars, prices, check_freq=False, check_exact=True)


@settings(max_examples=150, **QUICK)
@given(
    exports(),
    st.lists(st.tuples(st.floats(0, 1), st.sampled_from(b'\n",;-.09 \0\xff')), max_size=4),
)
def test_a_damaged_file_is_refused_or_gives_sound_bars(read_all, export, damage):
    content = bytearray(export[1])
    for where, byte in damage:
        content[int(where**3 * (len(content) - 1))] = byte
    with contextlib.suppress(InputError):
        for asset in read_all(bytes(content)).assets:
            assert asset.bars.index.is_monotonic_increasing
            assert asset.bars.index.is_unique
            assert asset.bars["close"].notna().all()
