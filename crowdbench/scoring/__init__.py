"""Metrics and ranking statistics, as pure functions."""
