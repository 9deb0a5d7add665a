import gzip
import json

from benchmarks import judged, stores
from tests.llm_server import serving

VERDICTS = {"Where?": "5", "Why?": "Score: 4", "How?": "3/5", "Who?": "10 out of 10"}


def reply(prompt):
    if prompt.startswith("<memories>"):
        return "Porto"
    case = json.loads(prompt)
    return VERDICTS[case["question"]] if case["candidate"] == "Porto" else "1"


def test_four_or_more_is_right_and_an_unreadable_verdict_is_wrong(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(stores, "CACHE", tmp_path)
    store = {
        "name": "chat",
        "memories": [{"id": "1", "text": "I moved to Porto."}],
        "questions": [{"question": text, "answer": "Porto", "kind": "fact"} for text in VERDICTS],
    }
    (tmp_path / "locomo.jsonl.gz").write_bytes(gzip.compress(json.dumps(store).encode()))
    with serving() as server:
        server.reply = reply
        models = ["--model", "writer", "--judge", "judge", "--embedder", "vectors"]
        judged.main([str(tmp_path), *models, "--base-url", f"{server.url}/v1"])
    assert capsys.readouterr().out.split()[:5] == ["all", "right", "0.500", "n=4", "unscored=1"]
    assert {request["model"] for request in server.requests} == {"writer", "judge", "vectors"}
