"""The course in other languages, made from the English lessons and one catalogue for each."""
