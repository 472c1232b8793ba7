"""What saved data remembers of the code that it cannot hold."""

from collections.abc import Mapping
from dataclasses import dataclass

from toollab.loop.history import History
from toollab.tools import Tool


@dataclass(frozen=True)
class Needs:
    """What a conversation must be given again before it moves. It can be read without."""

    approval: frozenset[str] = frozenset()  # the tools that have needed it
    answer_type: str = ""  # its name
    fitting_answer: str | None = None  # the last answer, if it had passed that type's checks

    def unmet(self, tools: Mapping[str, Tool], is_typed: bool, history: History) -> str:
        """Why it cannot move, and the cure. It is empty if nothing is missing."""
        if self.answer_type and not is_typed:
            return (
                f"This conversation's answers must fit {self.answer_type}, and saved data holds no "
                f"code. Open it with answer_type={self.answer_type}."
            )
        for name in sorted(self.approval & tools.keys()):
            if not tools[name].needs_approval:
                return (
                    f"{name} needed approval when this conversation was saved, and does not now. "
                    "Open it with the tool that has needs_approval=True."
                )
        for call in history.unanswered():
            if call.name not in tools and history.was_offered(call.name):
                return (
                    f"A call to {call.name} is waiting, and that tool is no longer on offer. Saved "
                    "data holds no code, so open it with tools=[...], or add() the call's result."
                )
        return ""
