"""Lesson 24's deploy service, its suite and its solution. Nothing here imports toollab."""
