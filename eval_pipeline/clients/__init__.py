"""Local models and remote services."""
