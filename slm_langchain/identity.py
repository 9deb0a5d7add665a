"""Whose run this is."""

from collections.abc import Mapping
from typing import Any

from langchain_core.runnables import ensure_config

from slm_core.chat import Source


def scope_of_run(source: Source, context: Any) -> str:
    """The scope that the adapter, the run's context and the run's config agree on."""
    user_ids = [
        given["user_id"]
        for given in (context, ensure_config().get("configurable"))
        if isinstance(given, Mapping) and "user_id" in given
    ]
    if not isinstance(context, Mapping) and hasattr(context, "user_id"):
        user_ids.append(context.user_id)
    return source.chat_scope(user_ids)
