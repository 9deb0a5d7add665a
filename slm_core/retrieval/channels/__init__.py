"""Each channel scores every row of a scope. A row that it does not find scores 0 or less."""

from collections.abc import Callable

from slm_core.records import Floats
from slm_core.retrieval.channels import bm25, graph, hopfield, semantic, time
from slm_core.retrieval.search import Search

BY_NAME: dict[str, Callable[[Search], Floats]] = {
    "semantic": semantic.scores,
    "bm25": bm25.scores,
    "graph": graph.scores,
    "time": time.scores,
    "hopfield": hopfield.scores,
}
