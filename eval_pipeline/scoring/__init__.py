"""Graders, measures, statistics and verdicts. Pure: models are passed in."""
