"""Running lessons with nobody at the keyboard, to record them or to save their outputs."""
