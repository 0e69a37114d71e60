"""Find pairs that share text which hardly anyone else has.

Only rare pieces are indexed, so each work meets a bounded number of others for each piece.
"""

import heapq
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from autograder.reports.passages import PIECE_TOKENS, WORD, CourseText, Passage, cut

# The evidence in one shared piece: of code, of a comment, of the written answer, and of either
# with a word that few use.
CODE, COMMENT, WRITTEN, ODD_WORD = 2, 4, 8, 30
# So a pair needs a long function, or 15 plain words of an answer, or a comment with 4 odd ones.
ENOUGH = 120
# Natural text is rare too, in a small class or where there are many natural ways. There, all but
# odd words count for less: half in a small class, and never under a quarter.
SMALL_CLASS, MAX_DISCOUNT = 20, 4
# A piece's weight rides in the low bits of its hash, so that one array holds both.
WEIGHT_BITS = 0xFF
# Code that is the same throughout counts even if each answer is an expected one. It needs this
# many pieces that the reference lacks, and to arise by chance in few classes of its size.
WHOLE_COPY_PIECES = 60
WHOLE_COPY_CHANCE = 0.01
MAX_PAIRS = 200
BLOCK_WORKS = 200

Keys = NDArray[np.int64]
# Stretches of a text, each marked or not.
Marked = list[tuple[bool, str]]


@dataclass(frozen=True)
class ComparedWork:
    label: str
    # Works of one team are never a pair.
    team: str
    passages: list[Passage]


@dataclass(frozen=True)
class SimilarPair:
    left: ComparedWork
    right: ComparedWork
    shared: frozenset[int]

    @property
    def same_code(self) -> bool:
        return any(key & WEIGHT_BITS == ENOUGH for key in self.shared)

    def side_by_side(self) -> list[tuple[Marked, Marked]]:
        """Each passage that has shared text, beside the other student's most similar one."""
        shared = {_key(key) for key in self.shared}
        lefts, rights = (self._shared_passages(work, shared) for work in (self.left, self.right))
        pieces = {passage: set(_hashes(passage)) for passage in (*lefts, *rights)}

        def most_like(left: Passage) -> Passage:
            own = pieces[left]
            return max(rights, key=lambda p: len(own & pieces[p]) / (len(own | pieces[p]) or 1))

        return [(_marked(p, shared), _marked(most_like(p), shared)) for p in lefts if rights]

    def _shared_passages(self, work: ComparedWork, shared: set[int]) -> list[Passage]:
        return [
            passage
            for passage in work.passages
            if (self.same_code and passage.is_code) or not shared.isdisjoint(_hashes(passage))
        ]


def most_who_share(works: int) -> int:
    """Text that more works than this have is the class's: from a lecture, or simply natural."""
    return max(3, min(works // 5, 12))


def similar_pairs(works: Sequence[ComparedWork], course: CourseText) -> list[SimilarPair]:
    """The strongest evidence first."""
    if len(works) < 2:
        return []
    few = most_who_share(len(works))
    users = Counter(word for work in works for word in _words(work))
    plain = course.words | {word for word, count in users.items() if count > few}
    keys = _index(works, course, plain)
    rare = _rare(keys, few)
    keys = [own[_places(rare, own) >= 0] for own in keys]
    found = (
        (-evidence, left, right)
        for left, right, evidence in _overlaps(keys, rare)
        if works[left].team != works[right].team
    )
    return [
        SimilarPair(
            works[left], works[right], frozenset(np.intersect1d(keys[left], keys[right]).tolist())
        )
        for _, left, right in heapq.nsmallest(MAX_PAIRS, found)
    ]


def _words(work: ComparedWork) -> set[str]:
    return set(WORD.findall(" ".join(text for _, text in work.passages).casefold()))


def _index(works: Sequence[ComparedWork], course: CourseText, plain: set[str]) -> list[Keys]:
    """Each work's weighted pieces."""
    keys, shapes, own_code = [], [], []
    for work in works:
        weighed = [_weigh(course, plain, passage) for passage in work.passages]
        cells = {shape: size for _, shape, size in weighed if shape}
        keys.append(np.fromiter({key for own, _, _ in weighed for key in own}, np.int64))
        shapes.append(list(cells))
        own_code.append(sum(cells.values()))
    users = Counter(shape for own in shapes for shape in own)
    for number, own in enumerate(shapes):
        by_chance = math.comb(len(works), 2) * math.prod(users[s] / len(works) for s in own)
        if own_code[number] >= WHOLE_COPY_PIECES and by_chance < WHOLE_COPY_CHANCE:
            keys[number] = np.append(keys[number], _key(hash(frozenset(own)), ENOUGH))
    return keys


def _weigh(course: CourseText, plain: set[str], passage: Passage) -> tuple[list[int], int, int]:
    """Its weighted pieces, a hash of its code or 0, and how much code the reference lacks."""
    keys: list[int] = []
    code: frozenset[int] = frozenset()
    usual = COMMENT if passage.is_code else WRITTEN
    for hashes, words, _ in cut(passage):
        if words:
            keys += [
                _key(piece, usual if word in plain else ODD_WORD)
                for piece, word in zip(hashes, words, strict=False)
                if piece not in course.expected
            ]
        elif hashes:
            keys += [_key(piece, CODE) for piece in _unexpected(hashes, course)]
            code = frozenset(hashes)
    return keys, hash(code) if code else 0, len(code - course.solution)


def _unexpected(code: list[int], course: CourseText) -> Iterator[int]:
    """One changed token makes a dozen new pieces, so those near an expected one do not count."""
    reach = PIECE_TOKENS // 2
    for gap in re.finditer(b"\0+", bytes(map(course.expected.__contains__, code))):
        start, end = gap.span()
        first = start + reach if start else 0
        after = max(0, end - reach + 1) if end < len(code) else end
        yield from code[first:after]


def _key(piece: int, weight: int = 0) -> int:
    return piece & ~WEIGHT_BITS | weight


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


def _overlaps(keys: list[Keys], rare: Keys) -> Iterator[tuple[int, int, float]]:
    """Each two works that share enough, and the weight of what they share."""
    columns = np.concatenate([_places(rare, own) for own in keys])
    rows = np.cumsum([0, *map(len, keys)])
    holds = csr_array((np.ones(len(columns), np.float32), columns, rows), (len(keys), len(rare)))
    weights = (rare & WEIGHT_BITS).astype(np.float32)
    natural = weights < ODD_WORD
    closest = np.zeros(len(keys))
    for lefts, _, evidence in _products(holds, weights * natural):
        np.maximum.at(closest, lefts, evidence)
    # A pair must stand well above what the typical student shares with someone.
    discount = (
        2 if len(keys) < SMALL_CLASS else np.clip(2 * np.median(closest) / ENOUGH, 1, MAX_DISCOUNT)
    )
    for lefts, rights, evidence in _products(holds, np.where(natural, weights / discount, weights)):
        kept = (evidence >= ENOUGH) & (lefts < rights)
        yield from zip(*(part[kept].tolist() for part in (lefts, rights, evidence)), strict=True)


def _products(holds: csr_array, weights: NDArray[Any]) -> Iterator[tuple[Keys, Keys, NDArray[Any]]]:
    """Each two works that share anything, and its weight, a block at a time to bound memory."""
    holders = holds.T.multiply(weights[:, None]).tocsr()
    for start in range(0, holds.shape[0], BLOCK_WORKS):
        block = (holds[start : start + BLOCK_WORKS] @ holders).tocoo()
        others = block.row + start != block.col
        yield block.row[others] + start, block.col[others], block.data[others]


def _hashes(passage: Passage) -> list[int]:
    return [_key(piece) for part in cut(passage) for piece in part.hashes]


def _marked(passage: Passage, shared: set[int]) -> Marked:
    marks = bytearray(len(passage.text))
    for part in cut(passage):
        for index, piece in enumerate(part.hashes):
            if _key(piece) in shared:
                start, end = part.span(index)
                marks[start:end] = b"\1" * (end - start)
    runs = groupby(zip(marks, passage.text, strict=True), key=lambda each: each[0])
    return [(bool(mark), "".join(letter for _, letter in run)) for mark, run in runs]
