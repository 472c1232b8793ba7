"""The names under which Ollama serves the two recorded models."""

SMOLLM2 = "toollab-smollm2"
SMOLLM3 = "toollab-smollm3"
SHORT_NAMES = {"smollm2": SMOLLM2, "smollm3": SMOLLM3}
