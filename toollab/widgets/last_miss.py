"""The way on from a request in plain code that was not recorded."""

import sys

from toollab.errors import NoReplyError
from toollab.widgets.base import View
from toollab.widgets.live_model import LiveModel
from toollab.widgets.stepper import Stepper


def go_on() -> View:
    """Open the last error's conversation at its miss, with the model's seat and a live model.

    The raw client keeps no conversation, so after its miss there is only the live model.
    """
    error = getattr(sys, "last_value", None)  # where Python leaves it for a debugger
    if not isinstance(error, NoReplyError) or error.conversation is None:
        return LiveModel()
    stepper = Stepper(error.conversation)
    stepper.attempt(stepper.run_to_end)
    return stepper
