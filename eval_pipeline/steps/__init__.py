"""What the commands and assets do, as plain functions."""
