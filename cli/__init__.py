"""The ttt command: parse, call the library, draw."""
