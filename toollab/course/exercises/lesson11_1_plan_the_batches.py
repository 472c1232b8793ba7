from typing import Any, no_type_check

from toollab.course.checking import exercise
from toollab.course.exercises.trials import try_call


@no_type_check
def stub():
    def batches(names, reads):
        return ...

    return batches


@no_type_check
def solution():
    def batches(names, reads):
        planned = []
        for name in names:
            if name in reads and planned and planned[-1][0] in reads:
                planned[-1].append(name)
            else:
                planned.append([name])
        return planned

    return batches


@exercise(
    "Walk through the names, and either extend the last batch or start a new one.",
    "Extend it only if this call is a read, and so is the last batch.",
    stub=stub,
    solution=solution,
)
def plan_the_batches(batches: Any) -> None:
    usual = {"time", "weather"}
    cases: list[tuple[set[str], list[list[str]], str]] = [
        (usual, [["weather", "time", "weather"]], "adjacent reads should share a batch."),
        (usual, [["pay"], ["pay"], ["mail"]], "each write should have a batch to itself."),
        (usual, [["time"], ["pay"], ["time", "time"]], "a read must not move past a write."),
        (usual, [["pay"], ["time", "weather"], ["mail"]], "a write should end a batch of reads."),
        (
            {"stock"},
            [["stock", "stock"], ["time"], ["time"]],
            "it should use the set that it is given.",
        ),
        (usual, [], "no calls should give no batches."),
    ]
    for reads, planned, because in cases:
        names = [name for batch in planned for name in batch]
        try_call(batches, names, set(reads)).expect_equal(planned, because)
