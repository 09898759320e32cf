"""One scorecard, several renderings."""
