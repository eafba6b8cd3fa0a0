"""The built-in datasets and suites."""
