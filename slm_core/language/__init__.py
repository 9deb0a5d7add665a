"""Text to terms, entities, dates and claims, as pure functions."""
