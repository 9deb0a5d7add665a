from concurrent.futures import ThreadPoolExecutor


def by_detours(memory, chance, items, kept):
    """A scope left with `kept`, after racing writers added all items and forgot the rest."""
    other = memory.scoped("shuffled")
    with ThreadPoolExecutor(3) as writers:
        list(writers.map(lambda item: other.add(**item), chance.sample(items, len(items))))
    other.forget([item["id"] for item in items if item not in kept])
    return other
