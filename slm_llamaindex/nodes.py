"""Nodes as memories, and back."""

from typing import Any

from llama_index.core.schema import BaseNode, MetadataMode, TextNode
from llama_index.core.storage.docstore.utils import doc_to_json, json_to_doc
from pydantic_core import to_jsonable_python

from slm_core import Record
from slm_core.chat import provenance

_DATA = "__data__"


def as_item(node: BaseNode) -> dict[str, Any]:
    """The arguments of `add`. A source document is a session, so its chunks are neighbours."""
    text, payload = node.get_content(MetadataMode.NONE), doc_to_json(node)
    fields = payload[_DATA]
    fields["embedding"] = None
    if fields.get("text") == text:
        del fields["text"]
    metadata = fields.pop("metadata")
    return {
        "id": node.node_id,
        "text": text,
        "searchable": bool(text.strip()),
        "session": node.ref_doc_id or None,
        "metadata": to_jsonable_python(metadata),
        "payload": to_jsonable_python(payload),
        "vector": node.embedding,
    }


def as_node(record: Record) -> BaseNode:
    """The node that was stored or, for any other memory, a new one."""
    if isinstance(record.payload, dict) and _DATA in record.payload:
        fields = record.payload[_DATA] | {"metadata": record.metadata}
        if "text_resource" not in fields:
            fields.setdefault("text", record.text)
        return json_to_doc(record.payload | {_DATA: fields})
    node = TextNode(id_=record.id, text=record.text, metadata=provenance(record) | record.metadata)
    if "session" in node.metadata and "session" not in record.metadata:
        node.excluded_llm_metadata_keys.append("session")
    return node
