"""Encoders, rerankers and language models, each behind a protocol."""
