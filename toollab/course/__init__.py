"""What the lessons need: the demo tools, the clock, and the exercise checks."""

from toollab.course.checking import check, solved
from toollab.course.demo.charts import bars, timelines
from toollab.course.demo.clock import clock_note, get_current_time, now
from toollab.course.demo.comparing import on_one_model
from toollab.course.demo.interview import BANKS, InterviewQuestion, draw_questions, list_banks
from toollab.course.demo.shop import Order, Shop, sample_orders
from toollab.course.demo.staging import (
    import_again,
    on_purpose,
    own_copy,
    require_sandbox,
    serve,
    show_file,
    with_a_clock_call,
)
from toollab.course.own_file import own_file
from toollab.course.predictions import predict, predict_again
from toollab.course.weather import CHINESE_NAMES, WEATHER, get_weather

__all__ = [
    "BANKS",
    "CHINESE_NAMES",
    "WEATHER",
    "InterviewQuestion",
    "Order",
    "Shop",
    "bars",
    "check",
    "clock_note",
    "draw_questions",
    "get_current_time",
    "get_weather",
    "import_again",
    "list_banks",
    "now",
    "on_one_model",
    "on_purpose",
    "own_copy",
    "own_file",
    "predict",
    "predict_again",
    "require_sandbox",
    "sample_orders",
    "serve",
    "show_file",
    "solved",
    "timelines",
    "with_a_clock_call",
]
