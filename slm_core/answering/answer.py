"""What `ask` returns."""

from dataclasses import dataclass

from slm_core.records import Hit

UNKNOWN = "I don't know."


@dataclass(frozen=True, slots=True)
class Answer:
    """An answer and the memories behind it. With no sources, the text says "I don't know."."""

    text: str = UNKNOWN
    sources: tuple[Hit, ...] = ()

    @property
    def known(self) -> bool:
        return bool(self.sources)

    def __str__(self) -> str:
        return self.text
