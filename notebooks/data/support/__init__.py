"""A support assistant: its tools, its sessions, its app and its tests."""
