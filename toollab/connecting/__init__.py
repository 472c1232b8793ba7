"""`connect()`: the one place that joins the settings, the course's recordings and a live model."""

from toollab.connecting.connect import connect

__all__ = ["connect"]
