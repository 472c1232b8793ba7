"""One file for each exercise: its stub, solution, hints, sample answers and judge.

`trials` is what the judges are written with. `samples`, `reading`, `guard` and `crashes` serve
`checking`.
"""
