"""Checking a catalogue: the file, each built variant, and a sample of the proofs."""

from catalog.query.verify.checks import verify

__all__ = ["verify"]
