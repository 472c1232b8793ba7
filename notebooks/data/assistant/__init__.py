"""An interview assistant: its tools, its app and its tests."""
