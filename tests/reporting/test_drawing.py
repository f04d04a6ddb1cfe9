import re
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from updown.reporting.drawing import WIDTH, draw
from updown.reporting.findings.chart import Axis, Chart, Curve, Dots, Plot
from updown.reporting.findings.palette import ACCENT, tone_colours
from updown.reporting.findings.table import Caption
from updown.reporting.scales import extent, ticks


def drawn(plot):
    return draw(Chart("key", Caption("", "", ""), [[plot]]), tone_colours(ACCENT))


def test_a_point_is_drawn_level_with_the_label_of_its_value():
    dots = Dots("Model", [0, 1], [0.4, 0.6])
    drawing = drawn(Plot(Axis(names=["May", "June"]), Axis(kind="percent"), [dots]))
    (path,) = [stroke.path for stroke in drawing.strokes if stroke.colour == ACCENT]
    labels = {label.text: label for label in drawing.labels}
    points = re.findall(r"M([\d.]+) ([\d.]+)", path)
    for (x, y), month, rate in zip(points, ("May", "June"), ("40%", "60%"), strict=True):
        assert float(x) == pytest.approx(labels[month].x + labels[month].width / 2)
        assert float(y) == pytest.approx(labels[rate].y + 4.5)


@given(st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=9), st.integers(-9, 3))
def test_any_numbers_get_labels_and_stay_inside_the_drawing(numbers, power):
    values = [number * 10.0**power for number in numbers]
    drawing = drawn(Plot(Axis(), Axis(), [Curve("", range(len(values)), values)]))
    side = [label.text for label in drawing.labels if label.style == "right"]
    assert len(side) >= 2
    (path,) = [stroke.path for stroke in drawing.strokes if stroke.colour == ACCENT]
    for x, y in re.findall(r"([-\d.]+) ([-\d.]+)", path):
        assert 0 <= float(x) <= WIDTH
        assert 0 <= float(y) <= drawing.height


@given(st.dates(date(1800, 1, 1), date(2100, 1, 1)), st.dates(date(1800, 1, 1), date(2100, 1, 1)))
def test_any_dates_get_a_few_labels_between_them(first, last):
    axis = Axis(kind="date")
    low, high = extent(axis, [first, last])
    found = ticks(axis, low, high, 9)
    assert 1 <= len(found) <= 10
    assert all(low <= place <= high for place, _ in found)
