"""Fetching Ollama and a model for it, and starting and stopping it."""
