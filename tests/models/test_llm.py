import json
import logging
import traceback

import pytest

from slm_core.errors import ModelError, SLMError
from slm_core.models.llm import reply_text
from slm_core.models.ollama import OllamaLLM
from slm_core.models.openai import OpenAIEmbedder, OpenAILLM
from tests.llm_server import embed, serving

KEY = "sk-made-up-for-this-test"


@pytest.fixture
def server():
    with serving() as server:
        yield server


@pytest.fixture(params=["ollama", "openai"])
def llm(request, server, monkeypatch):
    if request.param == "ollama":
        monkeypatch.setenv("OLLAMA_API_KEY", KEY)
        return OllamaLLM("tiny", host=server.url)
    return OpenAILLM("tiny", base_url=f"{server.url}/v1", api_key=KEY + "\n", retries=0)


def test_a_model_gets_the_instructions_and_the_prompt(llm, server):
    server.reply = "<think>Hmm.</think>\n Porto "
    assert reply_text(llm, "Be brief.", "Where?\ud800") == "Porto"
    (request,) = server.requests
    assert (request["model"], request["authorization"]) == ("tiny", f"Bearer {KEY}")
    assert request["messages"] == [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Where??"},
    ]


@pytest.mark.parametrize("raw", [(500, "boom"), (200, "<html>"), (200, "{}"), (200, "null")])
def test_a_bad_response_is_a_model_error(llm, server, raw):
    server.raw = raw
    with pytest.raises(ModelError, match="tiny"):
        reply_text(llm, "Be brief.", "Where?")


def test_an_empty_reply_is_a_model_error(llm, server):
    server.reply = None
    with pytest.raises(ModelError, match="no text"):
        reply_text(llm, "Be brief.", "Where?")


def test_the_key_shows_nowhere_even_if_the_server_repeats_it(llm, server, caplog):
    caplog.set_level(logging.DEBUG)
    server.raw = (401, json.dumps({"error": {"message": f"Wrong key {KEY}"}}))
    with pytest.raises(ModelError, match="Wrong key") as raised:
        llm.complete("Be brief.", "Where?")
    assert raised.value.__context__ is None
    assert KEY not in "".join([*traceback.format_exception(raised.value), repr(llm), caplog.text])


def test_the_environments_key_goes_only_to_the_environments_endpoint(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
    OpenAILLM().complete("", "")
    OpenAILLM(base_url=f"{server.url}/v1").complete("", "")
    assert [KEY in request["authorization"] for request in server.requests] == [True, False]


def test_a_missing_or_broken_key_is_named(server, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
    with pytest.raises(SLMError, match="OPENAI_API_KEY"):
        OpenAILLM()
    with pytest.raises(SLMError, match="line break"):
        OpenAILLM(api_key="sk-one\ntwo")


def test_embeddings_keep_their_order_and_prefixes_across_batches(server):
    embedder = OpenAIEmbedder(
        base_url=f"{server.url}/v1", dimensions=32, query_prefix="q: ", document_prefix="d: "
    )
    texts = [f"text {number}" for number in range(200)]
    assert embedder.embed_documents(texts) == [embed(f"d: {text}") for text in texts]
    assert embedder.embed_query("why") == embed("q: why")
    assert [request["dimensions"] for request in server.requests] == [32] * 3
