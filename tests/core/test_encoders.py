import shutil
import sys
from importlib.util import find_spec

import pytest
from huggingface_hub import hf_hub_download

from slm_core import MissingExtraError, ModelError, OnnxEncoder
from tests.corpus import chores

needs_torch = pytest.mark.skipif(
    not find_spec("sentence_transformers"),
    reason="the sentence-transformers extra is not installed",
)


class Letters:
    name = "letters"

    def __init__(self, alphabet="aeiost"):
        self.alphabet, self.queries, self.documents = alphabet, [], []

    def embed_documents(self, texts):
        self.documents += texts
        return [[text.count(letter) for letter in self.alphabet] for text in texts]

    def embed_query(self, text):
        self.queries.append(text)
        return [text.count(letter) for letter in self.alphabet]


def test_any_embedder_serves_and_queries_are_encoded_their_own_way(open_memory):
    embedder = Letters()
    memory = open_memory(embedder=embedder)
    memory.add_many([{"text": "I play the cello.", "speaker": "Ana"}, {"text": "It rains."}])
    assert memory.recall("cello")[0].speaker == "Ana"
    assert (embedder.documents, embedder.queries) == (
        ["Ana: I play the cello.", "It rains."],
        ["cello"],
    )


def test_another_embedder_than_the_stores_is_refused(open_memory):
    open_memory(embedder=Letters()).add("First.")
    with pytest.raises(ModelError, match="written with the embedder letters"):
        open_memory()
    resized = open_memory(embedder=Letters("abc"))
    for call in (resized.add, resized.recall):
        with pytest.raises(ModelError, match="6 dimensions"):
            call("Second.")
    assert resized.count() == 1


@pytest.mark.parametrize("vectors", [[], [[float("nan")]], [[1], [2]], [["x"]], None])
def test_a_broken_embedder_is_named_and_nothing_is_written(open_memory, vectors):
    embedder = Letters()
    embedder.embed_documents = lambda texts: vectors
    memory = open_memory(embedder=embedder)
    with pytest.raises(ModelError, match="letters"):
        memory.add("Text.")
    assert memory.count() == 0


def test_the_default_model_loads_from_a_folder(open_memory, tmp_path):
    open_memory().add("I play the cello.")
    with pytest.raises(ModelError, match=r"tokenizer\.json"):
        open_memory(embedder=OnnxEncoder(tmp_path)).recall("cello")
    (tmp_path / "onnx").mkdir()
    for file in ("tokenizer.json", "onnx/model_quantized.onnx"):
        shutil.copy(hf_hub_download("Xenova/all-MiniLM-L6-v2", file), tmp_path / file)
    assert (
        open_memory(embedder=OnnxEncoder(tmp_path)).recall("instrument")[0].text
        == "I play the cello."
    )


def test_a_missing_extra_is_named(open_memory, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(MissingExtraError, match=r"slm-memory\[sentence-transformers\]"):
        open_memory(embedder="any/model").add("Text.")


@needs_torch
def test_a_multilingual_model_recalls_across_languages(open_memory):
    memory = open_memory(embedder="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
    texts = [
        "Ich bin gegen Erdnüsse allergisch.",
        "Mi hermana vive en Sevilla.",
        "我每天骑自行车上班。",
    ]
    memory.add_many([{"text": text} for text in texts] + chores(10))
    queries = ["What am I allergic to?", "Où habite ma sœur ?", "Do I cycle?"]
    assert [memory.recall(query)[0].text for query in queries] == texts


def test_a_reranker_has_the_last_word(open_memory):
    class FondOfBread:
        def logits(self, query, passages):
            return [100.0 * ("bread" in passage) for passage in passages]

    memory = open_memory(reranker=FondOfBread())
    memory.add_many([{"text": "I play the cello."}, {"text": "I baked bread."}])
    assert memory.recall("cello")[0].text == "I baked bread."


@needs_torch
def test_a_real_cross_encoder_prefers_the_answer(open_memory):
    memory = open_memory(reranker="cross-encoder/ms-marco-MiniLM-L6-v2")
    memory.add_many([{"text": "Canberra is the capital of Australia."}, *chores(5)])
    first, *rest = memory.recall("What is Australia's capital?")
    assert first.explanation.adjustments["cross-encoder"] > max(
        hit.explanation.adjustments.get("cross-encoder", 0) for hit in rest
    )
