"""The made-up tools and props of the lessons. The weather is beside them, in `course.weather`."""
