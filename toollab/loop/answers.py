"""Whether the last message is the answer, and if it is not, whether asking again could help."""

from dataclasses import replace
from weakref import WeakKeyDictionary

from toollab.jsontext import clip
from toollab.loop.history import Entry, History
from toollab.loop.needs import Needs
from toollab.models.reply import CUT_OFF_NOTE, FILTERED_NOTE, REFUSED_NOTE
from toollab.tools.answer_type import NOTHING_READ, AnswerType, Reading

NO_RETRY_CURES = {  # by the note on the reply
    REFUSED_NOTE: "The model refused to answer: {}\nChange the question.",
    FILTERED_NOTE: "The provider's content filter stopped the answer. Change the question.",
    CUT_OFF_NOTE: "The answer was cut off at the token limit. Raise max_tokens, or ask for less.",
}
EMPTY_AGAIN = (
    "The reply was empty twice running. The server may have put the answer with the reasoning, "
    "or dropped it. Read the steps' .reply, or use another model."
)


class Answers:
    """Checks each answer once, when it is first read. A conversation's forks share one."""

    def __init__(self, kind: AnswerType | None, needs: Needs) -> None:
        self._kind, self._needs = kind, needs
        self._readings: WeakKeyDictionary[Entry, Reading] = WeakKeyDictionary()

    def reading(self, history: History) -> Reading:
        """The verdict on the answer with which this history ends, if it does. It never raises."""
        if not (self._kind or self._needs.answer_type) or (text := history.answer()) is None:
            return NOTHING_READ
        if not self._kind:  # it was opened without its type
            return Reading(misfit="" if text == self._needs.fitting_answer else "It is unchecked.")
        last = history.entries[-1]
        if last not in self._readings:
            self._readings[last] = self._in_its_place(self._kind.read(text), text, history)
        return self._readings[last]

    def _in_its_place(self, reading: Reading, text: str, history: History) -> Reading:
        *earlier, last = history.entries
        if reading.misfit or REFUSED_NOTE in last.step.notes:
            for note, cause in NO_RETRY_CURES.items():
                if note in last.step.notes:
                    return Reading(misfit=cause.format(clip(text)), is_final=True)
        is_retry = bool(earlier[1:]) and earlier[-1].is_correction
        if is_retry and not (text + str(earlier[-2].message["content"])).strip():
            return Reading(misfit=EMPTY_AGAIN, is_final=True)
        if is_retry and reading.accident:
            # One accident may be the value's fault. The same one again is the validator's.
            before = self._readings.get(earlier[-2], NOTHING_READ)
            return replace(reading, is_final=repr(before.accident) == repr(reading.accident))
        return reading

    def correction(self, history: History) -> str:
        """What the model is told next, if its answer does not fit and a retry could."""
        reading = self.reading(history)
        if self._kind and reading.misfit and not reading.is_final:
            is_the_models = history.entries[-1].role == "assistant"
            return self._kind.correction(reading.misfit) if is_the_models else ""
        return ""

    def dead_end(self, history: History) -> str:
        """Why no retry can give an answer that fits. It is empty if one could."""
        reading = self.reading(history)
        if reading.is_final and (error := reading.accident):
            return f"A validator of the answer failed with {type(error).__name__}: {error}"
        return reading.misfit if reading.is_final else ""

    def forget(self, history: History) -> None:
        """Have the last answer checked afresh, as what failed in a validator may have passed."""
        del self._readings[history.entries[-1]]
