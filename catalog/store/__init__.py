"""The schema, the row store and the packed store. All SQL is here."""
