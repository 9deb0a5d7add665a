import pytest

from slm_core import Memory


@pytest.fixture
def recalls(monkeypatch):
    """The queries of every recall made during the test."""
    queries, recall = [], Memory.recall

    def counted(self, query, *arguments, **options):
        queries.append(query)
        return recall(self, query, *arguments, **options)

    monkeypatch.setattr(Memory, "recall", counted)
    return queries
