"""The built-in assistant, behind the same interface as any other."""
