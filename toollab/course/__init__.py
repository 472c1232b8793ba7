"""What the lessons need: the demo tools, the clock, and the exercise checks."""

from toollab.course.bars import bars
from toollab.course.checking import check, solved
from toollab.course.clock import clock_note, get_current_time, now
from toollab.course.copies import import_again, own_copy
from toollab.course.interview import BANKS, InterviewQuestion, draw_questions, list_banks
from toollab.course.orders import Order, sample_orders
from toollab.course.serving import serve
from toollab.course.shop import Shop
from toollab.course.staging import on_purpose, show_file, with_a_clock_call
from toollab.course.timeline import timelines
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
    "on_purpose",
    "own_copy",
    "sample_orders",
    "serve",
    "show_file",
    "solved",
    "timelines",
    "with_a_clock_call",
]
