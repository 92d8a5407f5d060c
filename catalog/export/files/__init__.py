"""The formats that an export is written in."""
