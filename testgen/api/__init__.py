"""The jobs, put together. Each command is one call of a function here."""
