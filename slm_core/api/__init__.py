"""The methods of `Memory`, by topic. Each checks its arguments and calls one pipeline."""
