"""Turn an instructor's own solution and tests into an ordinary assignment."""
