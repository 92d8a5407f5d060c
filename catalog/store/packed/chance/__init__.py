"""Packed tables of random tokens."""
