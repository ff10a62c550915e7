from fractions import Fraction
from hashlib import md5
from itertools import pairwise

from hypothesis import given, strategies

from weblogmine.engine.patterns.pooling import pool_overflows, pool_segments

ONE_PERCENT = Fraction(1, 100)


def pools_of(days, size=700):
    digests = [md5(str(day).encode()).hexdigest() for day in days]
    return [days[pool.start : pool.stop] for pool in pool_segments([size] * len(days), digests, ONE_PERCENT)]


@given(strategies.lists(strategies.tuples(strategies.integers(0, 4000), strategies.text("abc")), max_size=30))
def test_parts_cover_the_segments_and_are_large_enough(segments):
    sizes = [size for size, _ in segments]
    pools = pool_segments(sizes, [digest for _, digest in segments], ONE_PERCENT)
    assert [place for pool in pools for place in pool] == list(range(len(sizes)))
    assert len(pools) == 1 or all(sum(sizes[pool.start : pool.stop]) > 2400 for pool in pools)


def test_large_segments_are_parts_of_their_own():
    assert len(pools_of(range(30), size=2500)) == 30


def test_a_rolling_window_keeps_most_of_its_parts():
    windows = [set(pools_of(range(first, first + 365))) for first in range(100)]
    changed = [len(tonight - last_night) for last_night, tonight in pairwise(windows)]
    assert len(windows[0]) > 50
    assert sum(changed) / len(changed) < 3


def test_an_overflowing_part_grows_until_it_fits_and_the_rest_stay():
    pools = pool_overflows([range(day, day + 1) for day in range(40)], lambda pool: 20 in pool and len(pool) < 3)
    assert [pool for pool in pools if len(pool) > 1] == [range(19, 22)]


def test_when_most_parts_overflow_all_the_data_is_tried_at_once():
    pools = [range(day, day + 1) for day in range(40)]
    assert pool_overflows(pools, lambda pool: len(pool) == 1 and pool.start < 25) == [range(40)]
