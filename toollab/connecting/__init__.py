"""This part joins the settings, the course's recordings and a live model, in `connect()`."""

from toollab.connecting.connect import connect

__all__ = ["connect"]
