"""The built-in formats, one file each."""

FORMATS: list[type] = []
