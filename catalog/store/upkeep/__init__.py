"""Looking after built variants: dropping, copying, and repairing the file."""
