"""The adapters, and asking."""
