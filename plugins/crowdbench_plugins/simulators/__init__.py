"""The built-in simulators, one file each."""

SIMULATORS: list[type] = []
