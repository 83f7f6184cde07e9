"""Enhanced Generalized Sequential Pattern mining (Bhaskaran and Marappan 2021).

Level by level, as GSP: drop infrequent items, join the frequent patterns into candidates one item
longer, prune, and count support. The paper counts with a hash tree. Here each item is a bitmap of
its positions in every sequence, so one machine word tests 64 positions and the counts are the same.

Inside, a pattern is a row of tokens: twice the item, plus one if it shares the element before it.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

Pattern = tuple[tuple[int, ...], ...]
"""Elements in order, each a sorted set of items."""
Ints = NDArray[np.int64]
Bits = NDArray[np.uint64]

WORD = 64


class Sequences(NamedTuple):
    """`size` sequences of sets, as parallel arrays: `item` is in element `position` of `sequence`."""

    sequence: Ints
    position: Ints
    item: Ints
    size: int

    @classmethod
    def of(cls, sequences: Sequence[Iterable[Iterable[int]]]) -> "Sequences":
        """Flatten nested lists."""
        flat = [
            value
            for number, elements in enumerate(sequences)
            for position, element in enumerate(elements)
            for item in element
            for value in (number, position, item)
        ]
        sequence, position, item = np.array(flat, np.int64).reshape(-1, 3).T
        return cls(sequence, position, item, len(sequences))

    def only(self, chosen: NDArray[np.bool_]) -> "Sequences":
        """Keep the chosen sequences, numbered anew."""
        kept = chosen[self.sequence]
        numbers = np.cumsum(chosen) - 1
        return Sequences(numbers[self.sequence[kept]], self.position[kept], self.item[kept], int(chosen.sum()))


def mine(
    sequences: Sequences,
    min_support: int,
    *,
    max_items: int | None = None,
    max_set: int | None = None,
    max_gap: int | None = None,
    limit: int | None = None,
) -> dict[Pattern, int]:
    """Return every pattern that at least `min_support` sequences contain, with their number.

    A pattern has at most `max_items` items, at most `max_set` of them in one element, and its
    elements match at most `max_gap` positions apart. `limit` keeps only that many of the commonest
    patterns of each length, which bounds time and memory whatever the data.
    """
    if min_support < 1:
        raise ValueError("min_support must be at least 1")
    gap = _gap(max_gap)
    holders = np.unique(sequences.item * sequences.size + sequences.sequence) // max(sequences.size, 1)
    items, support = np.unique(holders, return_counts=True)
    kept = _frequent(support, min_support, limit)
    items, support = items[kept], support[kept]
    bits = _bitmaps(sequences, items)
    level = 2 * np.arange(len(items))[:, None]
    prefix = suffix = np.zeros(len(items), np.int64)
    found: dict[Pattern, int] = {}
    while len(level):
        found.update(zip(_patterns(level, items), support.tolist(), strict=True))
        if level.shape[1] == max_items:
            break
        prefix, suffix, candidates = _join(level, prefix, suffix)
        viable = np.flatnonzero(_prune(candidates, level, gap, max_set))
        support = _count(bits, level, prefix[viable], candidates[viable, -1], gap)
        kept = _frequent(support, min_support, limit)
        viable, support = viable[kept], support[kept]
        level, prefix, suffix = candidates[viable], prefix[viable], suffix[viable]
    return found


def maximal(patterns: Mapping[Pattern, int]) -> dict[Pattern, int]:
    """Keep the patterns that no other one contains."""
    contained: set[Pattern] = set()
    pending = list(patterns)
    while pending:
        new = set(_shortened(pending.pop())) - contained
        contained |= new
        pending.extend(new)
    return {pattern: support for pattern, support in patterns.items() if pattern not in contained}


def contains(sequences: Sequences, patterns: Sequence[Pattern], max_gap: int | None = None) -> NDArray[np.bool_]:
    """Say which sequences (columns) contain each pattern (rows)."""
    items = sorted({item for pattern in patterns for element in pattern for item in element})
    number = {item: 2 * index for index, item in enumerate(items)}
    bits = _bitmaps(sequences, np.array(items, np.int64))
    result = np.zeros((len(patterns), sequences.size), np.bool_)
    for row, pattern in enumerate(patterns):
        tokens = [number[item] + (place > 0) for element in pattern for place, item in enumerate(element)]
        result[row] = _ends(bits, np.array(tokens, np.int64), _gap(max_gap)).any(axis=0)
    return result


def _gap(max_gap: int | None) -> int:
    if max_gap is not None and not 0 < max_gap < WORD:
        raise ValueError(f"max_gap must be from 1 to {WORD - 1}, or None")
    return max_gap or 0


def _frequent(support: Ints, min_support: int, limit: int | None) -> Ints:
    commonest = np.argsort(-support, kind="stable")[:limit]
    return np.sort(commonest[support[commonest] >= min_support])


def _bitmaps(sequences: Sequences, items: Ints) -> Bits:
    """Return [item, word, sequence]; sequences come last so that counting runs along memory."""
    wanted = np.isin(sequences.item, items)
    word, bit = np.divmod(sequences.position[wanted], WORD)
    bits = np.zeros((len(items), word.max(initial=0) + 1, sequences.size), np.uint64)
    where = (np.searchsorted(items, sequences.item[wanted]), word, sequences.sequence[wanted])
    np.bitwise_or.at(bits, where, np.uint64(1) << bit.astype(np.uint64))
    return bits


def _join(level: Ints, prefix: Ints, suffix: Ints) -> tuple[Ints, Ints, Ints]:
    """Extend p by q's last item wherever p less its first item equals q less its last.

    `prefix` (sorted) and `suffix` name those shorter patterns by their rows in the level before.
    """
    start = np.searchsorted(prefix, suffix)
    partners = np.searchsorted(prefix, suffix, side="right") - start
    p = np.repeat(np.arange(len(level)), partners)
    q = np.arange(len(p)) + np.repeat(start - (np.cumsum(partners) - partners), partners)
    token = level[q, -1]
    if level.shape[1] == 1:  # Two single items may also form one element.
        both = p < q
        p, q, token = np.r_[p, p[both]], np.r_[q, q[both]], np.r_[token, token[both] + 1]
        order = np.argsort(p, kind="stable")
        p, q, token = p[order], q[order], token[order]
    return p, q, np.column_stack([level[p], token])


def _prune(candidates: Ints, level: Ints, gap: int, max_set: int | None) -> NDArray[np.bool_]:
    """Mark the candidates that stay frequent less any inner item; the join checked the outer two."""
    shares = candidates & 1
    viable = np.ones(len(candidates), np.bool_)
    if max_set is not None and candidates.shape[1] > max_set:
        viable &= ~shares[:, -max_set:].all(axis=1)
    # Rows are compared by a hash. A collision only lets a candidate through to be counted.
    mix = np.random.default_rng(0).integers(1, 2**62, level.shape[1])
    frequent = level @ mix
    for inner in range(1, candidates.shape[1] - 1):
        shorter = np.delete(candidates, inner, axis=1)
        shorter[:, inner] -= shares[:, inner + 1] & (1 - shares[:, inner])
        # Under a gap limit, dropping a whole element widens a gap, so support may fall.
        exempt = (shares[:, inner] + shares[:, inner + 1] == 0) & (gap > 0)
        viable &= exempt | np.isin(shorter @ mix, frequent)
    return viable


@njit(cache=True)
def _after(ends: Bits, gap: int) -> Bits:
    """Return the positions at which the next element may match."""
    words, count = ends.shape
    out = np.zeros((words, count), np.uint64)
    zero, one = np.uint64(0), np.uint64(1)
    for w in range(words):
        here, before, result = ends[w], ends[w - 1], out[w]
        if gap == 0:
            for s in range(count):
                result[s] = (here[s] | (zero - here[s])) << one
            for s in range(count if w else 0):
                if before[s] | out[w - 1, s]:
                    result[s] = ~zero
        for shift in range(1, gap + 1):
            for s in range(count):
                result[s] |= here[s] << np.uint64(shift)
            for s in range(count if w else 0):
                result[s] |= before[s] >> np.uint64(WORD - shift)
    return out


@njit(cache=True)
def _ends(bits: Bits, tokens: Ints, gap: int) -> Bits:
    """Return the positions at which a match of the pattern ends."""
    ends: Bits = bits[tokens[0] >> 1]
    for token in tokens[1:]:
        ends = (ends if token & 1 else _after(ends, gap)) & bits[token >> 1]
    return ends


@njit(cache=True)
def _count(bits: Bits, level: Ints, prefix: Ints, token: Ints, gap: int) -> Ints:
    """Count the support of each `level[prefix]` + `token`. Equal prefixes are adjacent and matched once."""
    support = np.zeros(len(prefix), np.int64)
    ends = after = bits[0]
    hits = np.zeros(bits.shape[2], np.uint64)
    for c in range(len(prefix)):
        if c == 0 or prefix[c] != prefix[c - 1]:
            ends = _ends(bits, level[prefix[c]], gap)
            after = _after(ends, gap)
        allowed, item = ends if token[c] & 1 else after, bits[token[c] >> 1]
        for w in range(len(item)):
            for s in range(len(hits)):
                hits[s] |= allowed[w, s] & item[w, s]
        total = 0
        for s in range(len(hits)):
            total += hits[s] != 0
            hits[s] = 0
        support[c] = total
    return support


def _patterns(level: Ints, items: Ints) -> Iterator[Pattern]:
    for values, shares in zip(items[level >> 1].tolist(), (level & 1).tolist(), strict=True):
        elements: list[tuple[int, ...]] = []
        for value, shared in zip(values, shares, strict=True):
            elements.append((*elements.pop(), value) if shared else (value,))
        yield tuple(elements)


def _shortened(pattern: Pattern) -> Iterator[Pattern]:
    for e, element in enumerate(pattern):
        for i in range(len(element)):
            rest = element[:i] + element[i + 1 :]
            yield pattern[:e] + ((rest,) if rest else ()) + pattern[e + 1 :]
