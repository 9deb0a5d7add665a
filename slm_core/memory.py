"""`Memory`, the public face. Its methods are in `slm_core.api`, by topic."""

import os
import weakref
from datetime import UTC, timedelta, tzinfo
from typing import Self

from slm_core import checks
from slm_core.api.answers import Answers
from slm_core.api.facts import Facts
from slm_core.api.upkeep import Upkeep
from slm_core.api.writes import Writes
from slm_core.engine import Engine, as_encoder
from slm_core.errors import InputError, ModelError
from slm_core.index.cache import IndexCache
from slm_core.language.claims import ClaimExtractor, RuleExtractor
from slm_core.lifecycle.accesses import AccessLog
from slm_core.models.embedder import Embedder, Encoder
from slm_core.models.llm import LLM
from slm_core.models.sentence_transformers import CrossEncoderReranker, Reranker
from slm_core.records import CONVERSATION
from slm_core.settings import Settings
from slm_core.storage import open_storage
from slm_core.upkeep.maintenance import Maintainer


class _Unnamed(str):
    """Tells the default scope from one that a caller named "default"."""


_DEFAULT_SCOPE = _Unnamed("default")


class Memory(Writes, Answers, Facts, Upkeep):
    """One collection of one scope in a store. Safe to share between threads."""

    def __init__(
        self,
        location: str | os.PathLike[str],
        *,
        scope: str = _DEFAULT_SCOPE,
        timezone: str | tzinfo = UTC,
        embedder: str | Embedder | Encoder | None = None,
        reranker: str | Reranker | None = None,
        llm: LLM | None = None,
        extractor: ClaimExtractor | None = None,
        settings: Settings | None = None,
        maintain_every: timedelta | None = None,
        create: bool = True,
    ) -> None:
        """Open the SQLite file or postgresql:// URL `location`, creating the store if need be."""
        self._scope = checks.name(scope, "scope")
        self._scope_is_named = scope is not _DEFAULT_SCOPE
        self._collection = CONVERSATION
        zone, encoder = checks.zone(timezone), as_encoder(embedder)
        settings = Settings() if settings is None else settings
        if not isinstance(settings, Settings):
            raise InputError(f"settings must be a Settings, not {type(settings).__name__}.")
        if maintain_every is not None and not (
            isinstance(maintain_every, timedelta) and maintain_every > timedelta(0)
        ):
            raise InputError(
                f"maintain_every must be a positive timedelta, not {maintain_every!r}."
            )
        reranker = CrossEncoderReranker(reranker) if isinstance(reranker, str) else reranker
        checks.able(reranker, "reranker", "logits")
        checks.able(llm, "llm, such as OllamaLLM(name),", "complete")
        checks.able(extractor, "extractor", "extract")
        storage = open_storage(location, encoder.name, create=create)
        if encoder.name not in (written_with := storage.embedders()):
            storage.close()
            raise ModelError(
                f"This store was written with the embedder {written_with[0]}, not {encoder.name}. "
                "Pass that embedder, and call rebuild if you want to move to the other."
            )
        self._engine = Engine(
            storage=storage,
            indexes=IndexCache(storage, settings),
            accesses=AccessLog(storage),
            encoder=encoder,
            reranker=reranker,
            llm=llm,
            extractor=extractor or RuleExtractor(),
            settings=settings,
            zone=zone,
        )
        self._maintainer = Maintainer(self._engine, maintain_every) if maintain_every else None
        if self._maintainer:
            self._maintainer.start()
        self._owner = None
        self._close = weakref.finalize(self, _close, self._engine, self._maintainer)

    def close(self) -> None:
        """Close the store for this Memory and its views. On a view it does nothing."""
        if self._owner is None:
            self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _close(engine: Engine, maintainer: Maintainer | None) -> None:
    if maintainer:
        maintainer.stop()
    engine.accesses.close()
    engine.indexes.clear()
    engine.storage.close()
