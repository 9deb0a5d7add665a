"""Files remarks under their words, and finds those that later news overturns."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from slm_core.consistency.facts import KEPT, SUPPLIED, has_claims, hash_of, spoken_for
from slm_core.language.remarks import CHALLENGING, Remark, Trait, anchors, overturns, remarks
from slm_core.records import Row, Span, to_micros
from slm_core.storage.protocol import Reader, StoredRemarks

REACH = 16
"""News is compared with this many earlier memories for each word, however many there are."""
_MOST_IN_A_MEMORY = 8

Remarks = Sequence[tuple[Span, Remark]]
_Pair = tuple[StoredRemarks, StoredRemarks]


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
    record, speaker, slots = row.record, spoken_for(row.record), defaultdict(list)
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
    # Mostly nothing from there on is news, and then nothing earlier need be read.
    eventful = {entry.slot for entry in (*entries, *later) if _has_news(entry)}
    changed = [entry for entry in entries if entry.slot in eventful]
    keys = {entry.key for entry in entries}
    near = (*later, *reader.remarks_beside(changed, -REACH))
    others = [entry for entry in near if entry.slot in eventful and entry.key not in keys]
    without, with_them = _within_reach(others), _within_reach([*others, *changed])
    pairs = without | with_them
    differing = (pairs[at] for at in without.keys() ^ with_them.keys())
    return {found.state.key for found in _compared(differing)}


def challenges(reader: Reader, rows: Mapping[int, Row]) -> Iterator[Overturned]:
    """All news that overturns a remark of these memories, unless a user ruled otherwise."""
    own = reader.remarks_of(list(rows))
    pairs = _within_reach([*own, *reader.remarks_beside(own, REACH)]).values()
    for found in _compared(pair for pair in pairs if pair[0].key in rows):
        if found.news.id not in rows[found.state.key].notes.get(KEPT, ()):
            yield found


def overturned(reader: Reader) -> set[Overturned]:
    """In the whole scope, and regardless of rulings."""
    return _compared(_within_reach(reader.remarks_of(None)).values())


def _within_reach(entries: Iterable[StoredRemarks]) -> dict[tuple[int, int, int], _Pair]:
    """Each entry that has news, after each of those before it. By their slot and keys."""
    slots: dict[int, dict[tuple[int, int], StoredRemarks]] = defaultdict(dict)
    for entry in entries:
        slots[entry.slot][entry.said, entry.key] = entry
    ordered = ([slot[at] for at in sorted(slot)] for slot in slots.values())
    return {
        (later.slot, earlier.key, later.key): (earlier, later)
        for slot in ordered
        for place, later in enumerate(slot)
        if _has_news(later)
        for earlier in slot[max(place - REACH, 0) : place]
    }


def _compared(pairs: Iterable[_Pair]) -> set[Overturned]:
    return {
        Overturned(was, told)
        for earlier, later in pairs
        for told, news in _made(later, CHALLENGING)
        for was, state in _made(earlier, Trait.STANDING)
        if overturns(news, state)
    }


def _has_news(entry: StoredRemarks) -> bool:
    return any(_made(entry, CHALLENGING))


def _made(entry: StoredRemarks, trait: Trait) -> Iterator[tuple[Place, Remark]]:
    id, *own = entry.body
    for start, end, traits, *rest in own:
        if traits & trait.value:
            yield Place(entry.said, entry.key, (start, end), id), Remark(traits, *rest)
