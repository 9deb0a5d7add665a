"""The default encoder as a LlamaIndex embedding model."""

import asyncio

from llama_index.core.base.embeddings.base import BaseEmbedding

from slm_core import OnnxEncoder, chat


class SLMEmbedding(BaseEmbedding):
    """Local vectors of 384 dimensions, so that an index needs no API key."""

    model_name: str = OnnxEncoder.name
    embed_batch_size: int = 64

    @classmethod
    def class_name(cls) -> str:
        return "SLMEmbedding"

    def _get_query_embedding(self, query: str) -> list[float]:
        return chat.embed_query(query)

    def _get_text_embedding(self, text: str) -> list[float]:
        return chat.embed_documents([text])[0]

    def _get_text_embeddings(self, texts: list[str]) -> list[list[float]]:
        return chat.embed_documents(texts)

    async def _aget_query_embedding(self, query: str) -> list[float]:
        return await asyncio.to_thread(self._get_query_embedding, query)

    async def _aget_text_embedding(self, text: str) -> list[float]:
        return await asyncio.to_thread(self._get_text_embedding, text)

    async def _aget_text_embeddings(self, texts: list[str]) -> list[list[float]]:
        return await asyncio.to_thread(self._get_text_embeddings, texts)
