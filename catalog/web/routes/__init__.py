"""The routes. Each parses, calls the library in a lane, and answers with the JSON of the CLI."""
