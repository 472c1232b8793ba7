"""Each lesson's exercises: hints, a solution, and a judge that tries the answer."""
