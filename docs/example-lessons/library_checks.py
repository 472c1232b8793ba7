"""The judges of 30_library.ipynb."""

from toollab.course.checking import exercise, expect


@exercise(
    "`max(0, days)` is 0 for a book that came back early.",
    solution="def late_fee(days):\n    return 2 * max(0, days)",
)
def late_fee(answer):
    for days, fee in [(3, 6), (10, 20), (-2, 0)]:
        got = answer(days)
        expect(got == fee, f"for {days} days late, the fee should be {fee}.", got)
