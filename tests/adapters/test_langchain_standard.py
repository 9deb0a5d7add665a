"""LangChain's own conformance suites."""

import pytest
from langchain_tests import integration_tests, unit_tests

from slm_langchain import SLMEmbeddings, SLMRetriever, SLMVectorStore, memory_tools
from tests.adapters.helpers import WHERE, remember


class TestVectorStore(integration_tests.VectorStoreIntegrationTests):
    @pytest.fixture(params=["theirs", "ours"])
    def vectorstore(self, request, memory):
        theirs = request.param == "theirs"
        return SLMVectorStore(memory, embedding=self.get_embeddings() if theirs else None)


class TestRetriever(integration_tests.RetrieversIntegrationTests):
    retriever_constructor = SLMRetriever
    retriever_query_example = WHERE

    @pytest.fixture(autouse=True)
    def _filled(self, memory):
        remember(memory)
        self.memory = memory

    @property
    def retriever_constructor_params(self):
        return {"memory": self.memory}


class Embeddings:
    embeddings_class = SLMEmbeddings


class TestEmbeddings(Embeddings, integration_tests.EmbeddingsIntegrationTests):
    pass


class TestEmbeddingsUnit(Embeddings, unit_tests.EmbeddingsUnitTests):
    pass


class Tools:
    @pytest.fixture(
        autouse=True, params=[{"text": "I like tea."}, {"query": WHERE}, {"ids": ["a"]}]
    )
    def _each_tool(self, request, memory):
        self.example = request.param
        self.made = next(
            tool for tool in memory_tools(memory) if set(tool.args) == set(self.example)
        )

    @property
    def tool_constructor(self):
        return self.made

    @property
    def tool_invoke_params_example(self):
        return self.example


class TestTools(Tools, integration_tests.ToolsIntegrationTests):
    pass


class TestToolsUnit(Tools, unit_tests.ToolsUnitTests):
    pass
