"""Long-term memory for LLM agents that needs no LLM, server or cloud.

The public names are in __init__.pyi. Each is imported when first used, so `--help` is quick.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
