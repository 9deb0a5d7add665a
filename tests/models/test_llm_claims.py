import json
from datetime import UTC, datetime

import pytest

from slm_core.language.claims import Claim, RuleExtractor
from slm_core.models.llm_claims import LLMExtractor
from slm_core.models.ollama import OllamaLLM
from tests.llm_server import serving

SAID = {"speaker": None, "at": datetime(2024, 1, 1, tzinfo=UTC)}
TEXT = "I work at Acme. Moro no Porto."
BY_RULE = RuleExtractor().extract(TEXT, **SAID)
HOME = {"entity": "I", "attribute": "home", "value": "Porto", "quote": "Moro no Porto."}


@pytest.fixture
def server():
    with serving() as server:
        yield server


@pytest.fixture
def extractor(server):
    return LLMExtractor(OllamaLLM("tiny", host=server.url))


def test_the_model_adds_what_the_rules_miss(server, extractor):
    job = {"entity": "I", "attribute": "job", "value": "Acme", "quote": "I work at Acme."}
    server.reply = f"Sure:\n```json\n{json.dumps([job, HOME | {'exclusive': True}])}\n```"
    assert extractor.extract(TEXT, **SAID) == [*BY_RULE, Claim("I", "home", "Porto", span=(16, 30))]


@pytest.mark.parametrize(
    "reply",
    [
        "I cannot help with that.",
        "[" * 5000 + "]",
        '[1, null, {"entity": 3}]',
        json.dumps([HOME | {"value": "Lisbon"}]),
        json.dumps([HOME | {"entity": "my sister"}]),
        json.dumps([HOME | {"quote": "I live in Porto."}]),
    ],
    ids=lambda reply: reply[:12],
)
def test_rubbish_and_inventions_leave_the_rules_claims(server, extractor, reply):
    server.reply = reply
    assert extractor.extract(TEXT, **SAID) == BY_RULE != []


def test_a_failing_model_is_not_asked_again_at_once(server, extractor, caplog):
    server.raw = (500, "out of memory")
    assert [extractor.extract(TEXT, **SAID) for _ in range(3)] == [BY_RULE] * 3
    assert len(server.requests) == 1
    assert "out of memory" in caplog.text
