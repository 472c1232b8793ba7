"""Text and HTML from plain data. It knows nothing of the loop, the labs or the widgets."""
