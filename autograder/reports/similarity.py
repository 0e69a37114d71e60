"""Find pairs that share text which hardly anyone else has.

Only rare pieces are indexed, so each work meets a bounded number of others for each piece.
"""

import heapq
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import Indel
from scipy.sparse import csr_array

from autograder.reports.passages import WORD, CourseText, Passage, pieces

# The evidence in one shared piece: of code, of prose, and of prose with a word that few use.
CODE, PROSE, ODD_WORD = 1, 4, 15
# So a pair needs a long function, or 15 plain words, or a short comment of 4 odd ones.
ENOUGH = 60
# A piece's weight rides in the low bits of its hash, so that one array holds both.
WEIGHT_BITS = 0xFF
# Work that is the same throughout counts even if each answer is an expected one, provided
# that this many of its pieces are not the reference's.
WHOLE_COPY_PIECES = 150
MAX_PAIRS = 200
BLOCK_WORKS = 200

Keys = NDArray[np.int64]
# Stretches of a text, each marked or not.
Marked = list[tuple[bool, str]]


@dataclass(frozen=True)
class Work:
    label: str
    # Works of one team are never a pair.
    team: str
    passages: list[Passage]


@dataclass(frozen=True)
class Pair:
    left: Work
    right: Work
    shared: frozenset[int]

    @property
    def same_code(self) -> bool:
        return any(key & WEIGHT_BITS == ENOUGH for key in self.shared)

    def side_by_side(self) -> list[tuple[Marked, Marked]]:
        """Each passage that has shared text, beside the other student's likest one."""
        shared = {key & ~WEIGHT_BITS for key in self.shared}
        lefts, rights = (self._telling(work, shared) for work in (self.left, self.right))
        choices = [_hashes(passage) for passage in rights]
        rows = []
        for passage in lefts:
            if best := process.extractOne(
                _hashes(passage), choices, scorer=Indel.normalized_similarity
            ):
                rows.append((_marked(passage, shared), _marked(rights[best[2]], shared)))
        return rows

    def _telling(self, work: Work, shared: set[int]) -> list[Passage]:
        return [
            passage
            for passage in work.passages
            if (self.same_code and passage.is_code) or not shared.isdisjoint(_hashes(passage))
        ]


def most_who_share(works: int) -> int:
    """Text that more works than this have is the class's: from a lecture, or simply natural."""
    return max(3, min(works // 5, 12))


def similar_pairs(works: Sequence[Work], course: CourseText) -> list[Pair]:
    """The strongest evidence first."""
    if len(works) < 2:
        return []
    few = most_who_share(len(works))
    users = Counter(word for work in works for word in _words(work))
    plain = course.words | {word for word, count in users.items() if count > few}
    keys = [_keys(work, course, plain) for work in works]
    rare = _rare(keys, few)
    keys = [own[_places(rare, own) >= 0] for own in keys]
    found = (
        (-evidence, left, right)
        for left, right, evidence in _overlaps(keys, rare)
        if works[left].team != works[right].team
    )
    return [
        Pair(works[left], works[right], frozenset(np.intersect1d(keys[left], keys[right]).tolist()))
        for _, left, right in heapq.nsmallest(MAX_PAIRS, found)
    ]


def _words(work: Work) -> set[str]:
    return set(WORD.findall(" ".join(text for _, text in work.passages).casefold()))


def _keys(work: Work, course: CourseText, plain: set[str]) -> Keys:
    words = {piece[0]: piece[1] for passage in work.passages for piece in pieces(passage)}
    weights = {
        piece: (PROSE if word in plain else ODD_WORD) if word else CODE
        for piece, word in words.items()
        if piece not in course.expected
    }
    code = frozenset(piece for piece, word in words.items() if not word)
    if len(code - course.solution) >= WHOLE_COPY_PIECES:
        weights[hash(code)] = ENOUGH
    return np.array([key & ~WEIGHT_BITS | weight for key, weight in weights.items()], np.int64)


def _rare(keys: list[Keys], few: int) -> Keys:
    """The sorted keys that at least two works have, and at most `few`."""
    every = np.concatenate(keys)
    every.sort()
    common = every[few:][every[few:] == every[:-few]]
    return np.setdiff1d(every[1:][every[1:] == every[:-1]], common)


def _places(rare: Keys, own: Keys) -> Keys:
    """Where each of a work's keys is among the rare ones, or -1."""
    first, after = np.searchsorted(rare, own), np.searchsorted(rare, own, side="right")
    return np.where(first < after, first, -1)


def _overlaps(keys: list[Keys], rare: Keys) -> Iterator[tuple[int, int, int]]:
    """Each two works that share enough, and the weight of what they share."""
    columns = np.concatenate([_places(rare, own) for own in keys])
    rows = np.cumsum([0, *map(len, keys)])
    weights = (rare & WEIGHT_BITS).astype(np.int32)[columns]
    weighted = csr_array((weights, columns, rows), shape=(len(keys), len(rare)))
    holders = weighted.sign().T.tocsr()
    for start in range(0, len(keys), BLOCK_WORKS):
        block = (weighted[start : start + BLOCK_WORKS] @ holders).tocoo()
        kept = (block.data >= ENOUGH) & (block.row + start < block.col)
        lefts, rights = block.row[kept] + start, block.col[kept]
        yield from zip(lefts.tolist(), rights.tolist(), block.data[kept].tolist(), strict=True)


def _hashes(passage: Passage) -> list[int]:
    return [piece[0] & ~WEIGHT_BITS for piece in pieces(passage)]


def _marked(passage: Passage, shared: set[int]) -> Marked:
    marks = bytearray(len(passage.text))
    for piece, _, start, end in pieces(passage):
        if piece & ~WEIGHT_BITS in shared:
            marks[start:end] = b"\1" * (end - start)
    runs = groupby(zip(marks, passage.text, strict=True), key=lambda each: each[0])
    return [(bool(mark), "".join(letter for _, letter in run)) for mark, run in runs]
