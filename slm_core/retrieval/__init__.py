"""The recall pipeline: classify, four channels, fuse, widen, rerank."""
