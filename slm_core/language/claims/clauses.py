"""Text to the clauses that it asserts, leaving out what is asked, supposed, quoted or code."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from slm_core.language.claims import lexicon
from slm_core.language.terms import word_terms
from slm_core.records import Span

_TOKEN = re.compile(
    r"""```.*?(?:```|\Z)
    | (?P<quoted>["“`][^\s"“”`][^"“”`\n]{0,300}["”`])
    | (?:[A-Z]\.){2,6} | (?<=\ )[A-HJ-Z]\.(?=\ [A-Z][a-z]) | (?:Dr|Mr|Mrs|Ms|Prof|St|Jr|Inc)\.
    | [$€£¥#+]?\w+(?:(?:[-.:/@'’+]|(?<=\d),(?=\d{3}))\w+)*[%+#]{0,2}
    | [^\s*_'’]| \n""",
    re.VERBOSE | re.DOTALL,
)
_CONTRACTION = re.compile(r"(.+?)(n't|'m|'re|'ve|'ll|'d|'s)")
_EXPANSIONS = {"n't": "not", "'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would"}
_RESPELT = {"im": "i'm", "ive": "i've", "cannot": "can't", "hes": "he's", "shes": "she's"}
_RESPELT |= {f"{verb}nt": f"{verb}n't" for verb in ("do", "does", "did", "is", "are", "have", "ca")}
_CLIPPED = {"ca": "can", "wo": "will", "ai": "am"}
_IDIOMS = {
    ("no", "longer"): "not now",
    ("any", "more"): "now",
    ("any", "longer"): "now",
    ("these", "days"): "now",
    ("from", "now", "on"): "henceforth",
    ("going", "forward"): "henceforth",
    ("as", "of"): "now ;",
    ("after", "all"): "now",
    ("right", "now"): "currently",
    ("at", "the", "moment"): "currently",
    ("so", "far"): "already",
    ("as", "well"): "also",
    ("by", "the", "way"): ";",
    ("turns", "out"): ";",
    ("used", "to"): "would",
    ("back", "then"): "when",
    ("at", "my", "last"): "when",
    ("at", "my", "old"): "when",
    ("at", "my", "previous"): "when",
    ("before", "that"): "when",
    ("before", "then"): "when",
    ("let", "'s"): "suppose",
    ("not", "true"): "doubt",
    ("not", "think"): "doubt",
    ("not", "sure"): "doubt",
    ("not", "say"): "doubt",
    ("people", "think"): "said",
    ("you", "think"): "said",
    ("they", "think"): "said",
    ("gave", "up"): "quit",
    ("cut", "out"): "quit",
    ("given", "up"): "quit",
    ("broke", "up"): "split up",
    ("got", "rid", "of"): "sold",
    ("got", "laid", "off"): "quit job",
    ("no", "idea"): "doubt",
    ("by", "accident"): "accidentally",
    ("by", "mistake"): "accidentally",
    ("in", "place", "of"): "instead of",
    ("got", "fired"): "quit job",
    ("switched", "jobs"): "quit job",
    ("changed", "jobs"): "quit job",
    ("passed", "away"): "died",
    ("got", "promoted", "to"): "became a",
    ("took", "over", "as"): "is now",
    ("went", "up"): "rose",
    ("went", "down"): "dropped",
    ("graduated", "from"): "quit",
    ("get", "up"): "wake up",
    ("have", "since"): "have",
    ("has", "since"): "has",
    ("go", "by"): "am called",
    ("as", "a", "child"): "when",
    ("as", "a", "kid"): "when",
    ("traded", "in"): "sold",
    ("have", "got"): "have",
    ("has", "got"): "has",
    ("can", "not", "stand"): "hate",
}
_IDIOM_STARTS = {idiom[0] for idiom in _IDIOMS}
_RELATIVES = {"that", "which", "who", "where"}
_LEMMAS = {(word_terms(verb) or (verb,))[0]: verb for verb in lexicon.VERBS}
_COMMON = lexicon.PRONOUNS | lexicon.DETERMINERS | lexicon.AUXILIARIES - {"may", "will"}
_COMMON |= lexicon.ADVERBS | lexicon.VAGUE - {"us"} | lexicon.CONJUNCTIONS | lexicon.CHANGE_CUES
_AFTER_VERB = lexicon.DETERMINERS | lexicon.PARTICLES | {"at", "to", "every"}
_LONGEST_SIMPLE_SUBJECT = 5
_LONGEST_CLAUSE = 40
_LONGEST_WORD = 320


class Token(NamedTuple):
    word: str
    """In lower case, with contractions spelt out."""
    text: str
    start: int
    end: int
    named: bool
    """Capitalised or quoted, and no everyday word."""


Tokens = Sequence[Token]


def lemma(word: str) -> str | None:
    """The base form, if the word is a form of a verb that the rules know."""
    if word in lexicon.IRREGULAR_PAST:
        return lexicon.IRREGULAR_PAST[word]
    if word == "has":
        return "have"
    return _LEMMAS.get((word_terms(word) or (word,))[0]) if word.isalpha() else None


def is_past(word: str) -> bool:
    return word in lexicon.IRREGULAR_PAST or (word.endswith("ed") and not word.endswith("eed"))


def find_verb(tokens: Tokens) -> int | None:
    """Where the subject ends."""
    words = [token.word for token in tokens]
    if len(words) < 2:
        return None
    if words[0] in lexicon.PRONOUNS:
        return 1
    helpers = [i for i, word in enumerate(words) if word in lexicon.AUXILIARIES]
    if helpers := [i for i in helpers if not tokens[i].named]:
        # In "the town where Ann was born is Cork" the first verb is part of the subject.
        return helpers[-1] if _RELATIVES.intersection(words[: helpers[0]]) else helpers[0]
    for i in range(1, len(words)):
        if words[i - 1] in _RELATIVES:
            return None
        if not tokens[i].named and _follows_as_verb(tokens[i - 1], words[i]):
            return i
    return words.index("'s") if "'s" in words[1:] else _unknown_verb(tokens)


def _unknown_verb(tokens: Tokens) -> int | None:
    """Known by its ending and its place, as in "the doctor doubled my dose"."""
    words = [token.word for token in tokens]
    for i, word in enumerate(words[1:_LONGEST_SIMPLE_SUBJECT], 1):
        if words[i - 1] in lexicon.PREPOSITIONS:
            return None
        placed = words[i + 1] in _AFTER_VERB if words[i + 1 :] else words[0] in lexicon.MY
        inflected = is_past(word) or (word.endswith("s") and placed)
        if inflected and not tokens[i].named and words[i - 1] not in lexicon.FUNCTION_WORDS:
            return i
    return None


def _follows_as_verb(before: Token, word: str) -> bool:
    if before.word in lexicon.DETERMINERS or before.word in lexicon.PREPOSITIONS:
        return False
    if word in lexicon.PREPOSITIONS or "'s" in (word, before.word) or word.endswith("ing"):
        return False
    adverb = before.word in lexicon.ADVERBS or before.word in lexicon.CHANGE_CUES
    if word.endswith(("s", "ed")) or word in lexicon.IRREGULAR_PAST:
        return before.named or adverb or lemma(word) is not None
    return word in lexicon.VERBS and (adverb or before.word.endswith("s"))


def asserted_clauses(text: str, span: Span) -> Iterator[tuple[Tokens, str]]:
    """Each asserted clause, with the word or mark before it, which is "." for a new sentence."""
    for sentence, mark in _sentences(text, span):
        clauses = list(_split(sentence))
        undoing = [i for i, (clause, _) in enumerate(clauses) if clause[0].word in lexicon.UNDOING]
        del clauses[: max(undoing, default=0)]
        asserted = True
        for number, (clause, opener) in enumerate(clauses, 1):
            words = [token.word for token in clause if not token.named or token is clause[0]]
            asserted = (asserted or opener in ("but", ";")) and not (
                lexicon.UNASSERTED.intersection(words)
                or (words[0] in lexicon.QUESTION_WORDS and opener not in _RELATIVES)
                or (mark == "?" and words[0] in lexicon.AUXILIARIES)
                or (opener == "." and words[0] == "say")
                or (words[0] == "in" and words[-1] in lexicon.FICTIONS)
            )
            given = opener in ("since", "because") or words[0] == "now"
            asked = mark == "?" and number == len(clauses)
            if (asserted and not asked) or (given and mark == "?" and "if" not in words):
                yield clause, opener


def _split(sentence: Tokens) -> Iterator[tuple[Tokens, str]]:
    clause: list[Token] = []
    opener = "."
    for i, token in enumerate(sentence):
        word = token.word
        divides = word in lexicon.CONJUNCTIONS or not (word[-1].isalnum() or len(word) > 1)
        if len(clause) > _LONGEST_CLAUSE:
            if divides:
                clause, opener = [], word
        elif divides and not _is_inside_phrase(clause, word, sentence[i + 1 : i + 2]):
            if clause:
                yield clause, opener
            if clause or word == ";" or (word.isalpha() and opener != "."):
                clause, opener = [], word
        elif word in _RELATIVES and clause and _ends_at_relative(clause):
            yield clause, opener
            clause, opener = [], word
        elif (
            word in lexicon.SELF and clause and clause[0].word != "the" and clause[-1].word != "and"
        ):
            yield clause, opener
            clause, opener = [token], clause[-1].word
        else:
            clause.append(token)
    if 0 < len(clause) <= _LONGEST_CLAUSE:
        yield clause, opener


def _ends_at_relative(clause: Tokens) -> bool:
    return clause[0].word != "the" or find_verb(clause) is not None


def _is_inside_phrase(clause: Tokens, word: str, following: Tokens) -> bool:
    """As in "Sam and I", "University of Texas, Austin" and "is so kind"."""
    if not clause or not following:
        return False
    if word == "so":
        return clause[-1].word in lexicon.COPULAS
    names = clause[-1].named and (following[0].named or following[0].word == "i")
    if word == ",":
        names = names and following[0].named and any(token.word == "of" for token in clause)
    return word == "&" or (word in ("and", ",") and names and find_verb(clause) is None)


def _sentences(text: str, span: Span) -> Iterator[tuple[Tokens, str]]:
    sentence: list[Token] = []
    for match in _TOKEN.finditer(text, *span):
        found = match[0]
        if found in ".!?\n" or found.startswith("```") or len(found) > _LONGEST_WORD:
            if sentence:
                yield _without_idioms(sentence), found
            sentence = []
        elif match["quoted"]:
            sentence.append(Token(found.lower(), found[1:-1], *match.span(), named=True))
        else:
            sentence += _tokens(found, *match.span())
    if sentence:
        yield _without_idioms(sentence), ""


def _tokens(text: str, start: int, end: int) -> list[Token]:
    lower = text.lower()
    word = _RESPELT.get(lower, lower).replace("’", "'")
    if "'" not in word or not (parts := _CONTRACTION.fullmatch(word)):
        return [Token(word, text, start, end, text != lower and word not in _COMMON)]
    stem, ending = parts.groups()
    if ending == "n't":
        stem = _CLIPPED.get(stem, stem)
    elif ending == "'s" and stem in _COMMON | lexicon.QUESTION_WORDS:
        ending = "is"
    ending = _EXPANSIONS.get(ending, ending)
    named = ending == "'s" and text != lower
    return [
        Token(stem, text[: len(stem)], start, end, named),
        Token(ending, ending, start, end, named=False),
    ]


def _without_idioms(tokens: list[Token]) -> list[Token]:
    plain: list[Token] = []
    i = 0
    while i < len(tokens):
        token, length = tokens[i], 1
        if token.word in _IDIOM_STARTS:
            ahead = tuple(later.word for later in tokens[i : i + 3])
            if idiom := next((part for part in (ahead, ahead[:2]) if part in _IDIOMS), None):
                length = len(idiom)
                end = tokens[i + length - 1].end
                plain += [Token(w, w, token.start, end, False) for w in _IDIOMS[idiom].split()]
        if length == 1:
            plain.append(token)
        i += length
    return plain
