"""What `checking` needs to judge any answer, whatever its exercise, and to keep the verdict."""
