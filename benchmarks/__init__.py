"""Benchmarks and the scripts that fit the reranker. Run each with `python -m benchmarks.NAME`."""
