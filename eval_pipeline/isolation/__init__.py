"""Probes and their controls."""
