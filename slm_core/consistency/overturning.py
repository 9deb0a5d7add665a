"""Files remarks under their words, and finds those that later news overturns."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from slm_core.consistency.facts import KEPT, SUPPLIED, has_claims, hash_of
from slm_core.language.remarks import CHALLENGING, Remark, Trait, anchors, overturns, remarks
from slm_core.records import ASSISTANT, USER, Row, Span, to_micros
from slm_core.storage.protocol import Reader, StoredRemarks

REACH = 16
"""News is compared with this many earlier memories for each word, however many there are."""
_MOST_IN_A_MEMORY = 8

Remarks = Sequence[tuple[Span, Remark]]


class Place(NamedTuple):
    """Where a remark was made."""

    said: int
    key: int
    span: Span
    id: str


class Overturned(NamedTuple):
    state: Place
    news: Place


def read_remarks(row: Row) -> Remarks:
    record = row.record
    if not has_claims(record) or SUPPLIED in row.notes:
        return []
    return list(remarks(record.text, speaker=record.speaker, at=record.local_at))


def filed(row: Row, made: Remarks) -> list[StoredRemarks]:
    """A memory's entry in the slot of each word. Each speaker has their own slots."""
    record, slots = row.record, defaultdict(list)
    speaker = USER if record.speaker in (None, "", ASSISTANT) else record.speaker
    for span, remark in made:
        for anchor in sorted(anchors(remark)):
            slots[hash_of(f"{anchor} {speaker}")].append([*span, *remark])
    return [
        StoredRemarks(slot, to_micros(record.at), row.key, [record.id, *own[-_MOST_IN_A_MEMORY:]])
        for slot, own in slots.items()
    ]


def affected(reader: Reader, entries: Sequence[StoredRemarks]) -> set[int]:
    """The keys of the memories whose marks may change if these entries come or go."""
    later = reader.remarks_beside(entries, REACH)
    # Mostly nothing in a slot is news, and then nothing earlier need be read.
    eventful = {entry.slot for entry in (*entries, *later) if any(_made(entry, CHALLENGING))}
    changed = [entry for entry in entries if entry.slot in eventful]
    near = [*(entry for entry in later if entry.slot in eventful)]
    near += reader.remarks_beside(changed, -REACH)
    keys = {entry.key for entry in entries}
    others = [entry for entry in near if entry.key not in keys]
    return {found.state.key for found in overturned(others) ^ overturned([*others, *changed])}


def challenges(reader: Reader, rows: Mapping[int, Row]) -> Iterator[Overturned]:
    """All news that overturns a remark of these memories, unless a user ruled otherwise."""
    own = reader.remarks_of(list(rows))
    for found in overturned([*own, *reader.remarks_beside(own, REACH)], rows.keys()):
        if found.news.id not in rows[found.state.key].notes.get(KEPT, ()):
            yield found


def overturned(
    entries: Iterable[StoredRemarks], keys: Collection[int] | None = None
) -> set[Overturned]:
    """Of the remarks of these memories, or of any, those that news within reach overturns."""
    slots: dict[int, dict[tuple[int, int], StoredRemarks]] = defaultdict(dict)
    for entry in entries:
        slots[entry.slot][entry.said, entry.key] = entry
    return {
        Overturned(was, told)
        for slot in slots.values()
        for (was, state), (told, news) in _pairs([slot[at] for at in sorted(slot)], keys)
        if overturns(news, state)
    }


_Made = tuple[Place, Remark]


def _pairs(
    slot: Sequence[StoredRemarks], keys: Collection[int] | None
) -> Iterator[tuple[_Made, _Made]]:
    for place, entry in enumerate(slot):
        for news in _made(entry, CHALLENGING):
            for earlier in slot[max(place - REACH, 0) : place]:
                if keys is None or earlier.key in keys:
                    yield from ((state, news) for state in _made(earlier, Trait.STANDING))


def _made(entry: StoredRemarks, trait: Trait) -> Iterator[_Made]:
    id, *own = entry.body
    for start, end, traits, *rest in own:
        if traits & trait.value:
            yield Place(entry.said, entry.key, (start, end), id), Remark(traits, *rest)
