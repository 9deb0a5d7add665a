"""The index that both LlamaIndex examples search."""

from pathlib import Path

from llama_index.core import Document, VectorStoreIndex
from llama_index.core.node_parser import TokenTextSplitter
from options import OWN_DOCS, pages

from slm_core import Memory
from slm_llamaindex import SLMEmbedding, SLMVectorStore


def open_index(memory: Memory, folder: Path | None) -> VectorStoreIndex:
    """The stored documents. A folder replaces them; at first they are slm-memory's own manual."""
    store = SLMVectorStore(memory=memory)
    index = VectorStoreIndex.from_vector_store(store, embed_model=SLMEmbedding())
    if folder or not store.client.count():
        documents = [
            Document(text=page.read_text(encoding="utf-8-sig"), metadata={"source": page.name})
            for page in pages(folder or OWN_DOCS)
        ]
        store.clear()
        index.insert_nodes(TokenTextSplitter(chunk_size=256)(documents))
    return index
