"""Charts put their marks where the numbers say, and keep labels as text."""

import re
from base64 import b64decode
from xml.etree import ElementTree

import pytest
from samples import ping

from toollab import call, scripted
from toollab.course import timelines
from toollab.labs import evaluate
from toollab.labs.statistics import Rate


def pictures(chart):
    encoded = re.findall(r'base64,([^"]+)', chart._repr_html_())
    return [ElementTree.fromstring(b64decode(each)) for each in encoded]


def scale_of(picture, tick, value):
    """From a place in the picture to a value, going by where a tick's label is."""
    at = {x.text: float(x.get("x")) for x in picture.findall("{*}text")}
    zero = next(place for label, place in at.items() if label in ("0%", "0 s"))
    return lambda place: (float(place) - zero) / (at[tick] - zero) * value


def test_a_rate_is_a_dot_on_its_interval():
    rate, model = Rate(3, 10), scripted(*[call("ping")] * 3, *["No."] * 7)
    picture, empty = pictures(evaluate({"a": [ping]}, [("?", "ping")] * 10, model).chart())
    value, line = scale_of(picture, "100%", 1), picture.findall("{*}line")[-1]
    (dot,) = picture.findall("{*}circle")
    assert value(dot.get("cx")) == pytest.approx(0.3, abs=0.001)
    assert (value(line.get("x1")), value(line.get("x2"))) == pytest.approx(rate.interval, abs=0.001)
    assert "none to count" in empty.itertext()


def test_timelines_start_at_zero_and_share_a_scale():
    chart = timelines(
        {"In turn": [("b", 101, 102), ("a", 100, 101)], "At once": [("a", 7, 8), ("b", 7, 7.5)]}
    )
    assert repr(chart) == "In turn: a, then b\nAt once: a beside b"
    for picture, bars in zip(pictures(chart), ([0, 1, 1, 2], [0, 1, 0, 0.5]), strict=True):
        value, edges = scale_of(picture, "2 s", 2), []
        for bar in picture.findall("{*}rect")[1:]:
            edges += [bar.get("x"), float(bar.get("x")) + float(bar.get("width"))]
        assert list(map(value, edges)) == pytest.approx(bars, abs=0.01)


def test_a_timeline_of_nothing():
    assert repr(timelines({"Empty": []})) == "Empty: nothing ran"


@pytest.mark.parametrize("name", ['"><script>x()</script>', "雨 & 雪"])
def test_an_evaluations_chart_keeps_a_name_as_text(name):
    questions = [("Ping?", "ping"), ("Hi", None)]
    chart = evaluate({name: [ping]}, questions, scripted(call("ping"), "Hello.")).chart()
    assert f"{name} 1/1" in repr(chart)
    assert "<script" not in chart._repr_html_()
    right, false = (list(picture.itertext()) for picture in pictures(chart))
    assert {name, "1/1"} <= set(right)
    assert {name, "0/1"} <= set(false)
