"""The built-in classifiers, one file each."""

CLASSIFIERS: list[type] = []
