"""From rules to every position, edge and value. No SQL."""
