"""The default encoder as LangChain embeddings."""

from langchain_core.embeddings import Embeddings

from slm_core import OnnxEncoder, chat


class SLMEmbeddings(Embeddings):
    """Local vectors of 384 dimensions, from the model that `Memory` uses by default."""

    model = OnnxEncoder.name

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return chat.embed_documents(texts)

    def embed_query(self, text: str) -> list[float]:
        return chat.embed_query(text)


def second_opinion(embeddings: Embeddings | None, query: str) -> list[float] | None:
    """The query's vector, if it comes from another model than the one that recall runs anyway."""
    if embeddings is None or isinstance(embeddings, SLMEmbeddings):
        return None
    return embeddings.embed_query(query)
