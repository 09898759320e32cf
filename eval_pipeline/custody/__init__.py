"""Locks, overlap, splitting and the ledger."""
