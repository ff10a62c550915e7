"""Compiled loops over transactions. Only itemsets.py calls them.

Mining and counting take one item at a time and give each transaction that holds it a bit. Sets of those transactions
are then short bitsets however sparse the data, and an itemset's count is an AND and a popcount. Indices are made
unsigned in the hot loops, which spares Numba's test for negative ones.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from weblogmine.engine.compiled import kernel

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]


def _count_bits(context: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, args: builder.ctpop(args[0])


_popcount: Any = intrinsic(_count_bits)


@kernel
def tally(bounds: Longs, items: Ints, last_seen: Ints, owners: Ints, counts: Longs, lengths: Ints) -> None:
    """Fills, from zeros, each place's transaction, each item's count and each transaction's number of distinct items.

    One flat loop without branches is several times faster than a short loop for each transaction.
    """
    for transaction in range(len(lengths)):
        owners[np.uint64(bounds[transaction])] = transaction
    owner = np.uint32(0)
    for place in range(len(items)):
        owner = max(owner, np.uint32(owners[place]))
        owners[place] = owner
        item = np.uint32(items[place])
        fresh = last_seen[item] != owner
        last_seen[item] = owner
        counts[item] += fresh
        lengths[owner] += fresh


@kernel
def invert(bounds: Longs, items: Ints, order: Longs, last_seen: Ints, cursors: Longs, holders: Ints) -> None:
    """Lists each item's transactions, in the given order, from its cursor on. Place 0 swallows the unwanted."""
    for transaction in order:
        for place in range(np.uint64(bounds[transaction]), np.uint64(bounds[transaction + 1])):
            item = np.uint32(items[place])
            cursor = cursors[item]
            wanted = (cursor > 0) & (last_seen[item] != transaction)
            last_seen[item] = transaction
            holders[np.uint64(cursor * wanted)] = transaction
            cursors[item] = cursor + wanted


@kernel
def _emit(rows: Ints, counts: Longs, row: int, parent: int, length: int, item: int, count: int) -> None:
    """Writes the parent row, of that length, with one more item in its sorted place."""
    for column in range(length):
        other = rows[parent, column]
        rows[row, column] = min(item, other)
        item = max(item, other)
    rows[row, length] = item
    for column in range(length + 1, rows.shape[1]):
        rows[row, column] = -1
    counts[row] = count


@kernel
def _descend(
    bits: Longs, stack: Longs, levels: Longs, root: int, min_count: int, rows: Ints, counts: Longs, found: int
) -> int:
    """Depth-first search from level `root`. Slot s has item stack[s, 0], count stack[s, 1] and transactions bits[s].

    A level is (first slot, next slot, end slot, parent row). Returns the rows now written, or -1 if they ran out.
    """
    depth = root
    while depth >= root:
        first, slot, end = levels[depth, 0], levels[depth, 1], levels[depth, 2]
        if slot == end:
            depth -= 1
            continue
        if found == len(counts):
            return -1
        levels[depth, 1] = slot + 1
        _emit(rows, counts, found, levels[depth, 3], depth, stack[slot, 0], stack[slot, 1])
        found += 1
        if depth + 1 == rows.shape[1]:
            continue
        top = end
        for other in range(first, slot):
            count = 0
            for word in range(bits.shape[1]):
                count += _popcount(bits[slot, word] & bits[other, word])
            if count >= min_count:
                stack[top, 0], stack[top, 1] = stack[other, 0], count
                if depth + 2 < rows.shape[1]:
                    for word in range(bits.shape[1]):
                        bits[top, word] = bits[slot, word] & bits[other, word]
                top += 1
        depth += 1
        levels[depth, 0], levels[depth, 1], levels[depth, 2], levels[depth, 3] = end, end, top, found - 1
    return found


@kernel
def mine_dense(
    items: Ints, owners: Ints, slots: Ints, bits: Longs, stack: Longs, min_count: int, rows: Ints, counts: Longs
) -> int:
    """As `mine_sparse`, with one bit for every transaction. The infrequent items' slot follows the others'."""
    for place in range(len(items)):
        owner = np.uint32(owners[place])
        bits[np.uint32(slots[np.uint32(items[place])]), owner >> 6] |= 1 << (owner & 63)
    levels = np.empty((rows.shape[1] + 1, 4), np.int64)
    levels[0, 0], levels[0, 1], levels[0, 2], levels[0, 3] = 0, 0, len(stack) // rows.shape[1], 0
    return _descend(bits, stack, levels, np.int64(0), min_count, rows, counts, np.int64(0))


@kernel
def mine_sparse(
    bounds: Longs, ranked: Longs, starts: Longs, holders: Ints, min_count: int, rows: Ints, counts: Longs
) -> int:
    """Writes every frequent itemset and returns how many, or -1 if `rows` is too short.

    Items come most frequent first, and each is appended to its transactions once it is done. So when an item's turn
    comes, its transactions hold just the items that may extend it, with no sorting or filtering.
    """
    width = rows.shape[1]
    done, ends = np.empty(bounds[-1], np.int32), bounds.copy()
    tallies = np.empty(len(ranked), np.int32)
    stack, levels = np.empty((len(ranked) * width, 2), np.int64), np.empty((width + 1, 4), np.int64)
    found = 0
    for rank in range(len(ranked)):
        if found == len(counts):
            return -1
        held = holders[starts[rank] : starts[rank + 1]]
        _emit(rows, counts, found, found, np.int64(0), ranked[rank], len(held))
        found += 1
        if width == 1:
            continue
        _tally_and_append(bounds, ends, done, held, rank, tallies)
        slots = _give_slots(ranked[: rank + 1], tallies, min_count, stack)
        words = (len(held) + 63) >> 6 if width > 2 and slots > 1 else 0
        bits = np.empty((slots * min(width - 2, slots) + 1, words), np.int64)
        if words:
            bits[:slots] = 0
            for bit, transaction in enumerate(held):
                _set_bit(bits, bit, tallies, done, bounds[transaction], ends[transaction])
        levels[1, 0], levels[1, 1], levels[1, 2], levels[1, 3] = 0, 0, slots, found - 1
        found = _descend(bits, stack, levels, np.int64(1), min_count, rows, counts, found)
        if found < 0:
            return -1
    return found


@kernel
def _tally_and_append(bounds: Longs, ends: Longs, done: Ints, held: Ints, rank: int, tallies: Ints) -> None:
    """Counts the earlier items in these transactions, then adds this one to them."""
    tallies[: rank + 1] = 0
    for holder in held:
        transaction = np.uint32(holder)
        end = ends[transaction]
        for place in range(np.uint64(bounds[transaction]), np.uint64(end)):
            tallies[np.uint32(done[place])] += 1
        done[np.uint64(end)] = rank
        ends[transaction] = end + 1


@kernel
def _give_slots(ranked: Longs, tallies: Ints, min_count: int, stack: Longs) -> int:
    """Stacks the frequent items and turns each tally into a slot. The others share a spare one, to save a branch."""
    spare = 0
    for rank in range(len(ranked)):
        spare += tallies[rank] >= min_count
    slots = 0
    for rank in range(len(ranked)):
        if tallies[rank] >= min_count:
            stack[slots, 0], stack[slots, 1], tallies[rank] = ranked[rank], tallies[rank], slots
            slots += 1
        else:
            tallies[rank] = spare
    return slots


@kernel
def _set_bit(bits: Longs, bit: int, slots: Ints, items: Ints, start: int, end: int) -> None:
    """In the slot of each of items[start:end]."""
    for place in range(np.uint64(start), np.uint64(end)):
        bits[np.uint32(slots[np.uint32(items[place])]), np.uint64(bit >> 6)] |= 1 << (bit & 63)


@kernel
def count_by_group(
    bounds: Longs, items: Ints, groups: Longs, starts: Longs, holders: Ints, rows: Ints, slots: Ints, counts: Ints
) -> None:
    """Adds up each row's transactions by group.

    Rows with one first item are adjacent, each item's holders are sorted by group, and `slots` is zero for all items.
    """
    first = 0
    while first < len(rows):
        pivot, end = rows[first, 0], first
        while end < len(rows) and rows[end, 0] == pivot:
            end += 1
        held = holders[starts[pivot] : starts[pivot + 1]]
        bits = np.empty((_number_items(rows[first:end], slots), (len(held) >> 6) + counts.shape[1] + 1), np.int64)
        bits[:] = 0
        word_groups = np.empty(bits.shape[1], np.int64)
        bit, group = np.int64(0), -1
        for transaction in held:
            # Each group begins a new word, so that a word's bits all count towards one group.
            if groups[transaction] != group:
                bit, group = (bit + 63) & -64, groups[transaction]
            word_groups[bit >> 6] = group
            _set_bit(bits, bit, slots, items, bounds[transaction], bounds[transaction + 1])
            bit += 1
        for row in range(first, end):
            _count_row(bits, word_groups[: (bit + 63) >> 6], slots, rows[row], counts[row])
        for item in rows[first:end].flat:
            slots[item] = 0
        first = end


@kernel
def _number_items(rows: Ints, slots: Ints) -> int:
    """Gives each item of the rows a slot from 1 up, and returns the next."""
    used = 1
    for item in rows.flat:
        if item >= 0 and slots[item] == 0:
            slots[item] = used
            used += 1
    return used


@kernel
def _count_row(bits: Longs, word_groups: Longs, slots: Ints, row: Ints, counts: Ints) -> None:
    """Slot 0, where unwanted items went, serves to hold the intersection."""
    for word in range(len(word_groups)):
        bits[0, word] = -1
    for item in row:
        if item >= 0:
            slot = slots[item]
            for word in range(len(word_groups)):
                bits[0, word] &= bits[slot, word]
    for word in range(len(word_groups)):
        counts[word_groups[word]] += _popcount(bits[0, word])
