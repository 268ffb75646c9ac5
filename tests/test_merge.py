import random

from scripts.merge import hashes, merge


def edited(base, rng, mark):
    lines = list(base)
    for number in range(rng.randrange(3)):
        at = rng.randrange(len(lines))
        lines[at : at + rng.randrange(2)] = [f"{mark}{number}"] * rng.randrange(2)
    return lines


def test_a_merge_keeps_every_addition_and_every_deletion():
    rng, base, merges = random.Random(1), list("abcdefghijkl"), 0
    for _ in range(3000):
        ours, theirs = edited(base, rng, "x"), edited(base, rng, "y")
        assert merge(hashes(base), ours, base) == merge(hashes(base), base, ours) == ours
        merged = merge(hashes(base), ours, theirs)
        assert merged == merge(hashes(base), theirs, ours)
        if merged is not None:
            merges += 1
            added = {*ours, *theirs} - set(base)
            assert set(merged) == (set(ours) & set(theirs)) | added
            for side in (ours, theirs):
                assert [x for x in merged if x in side] == [x for x in side if x in merged]
    assert merges > 2000


def test_an_edit_beside_a_shared_one_is_no_conflict():
    assert merge(hashes(["a", "b"]), ["A", "B"], ["A", "b"]) == ["A", "B"]


def test_the_same_line_added_in_different_places_is_a_conflict():
    assert merge(hashes(["a", "b"]), ["a", "new", "B"], ["a", "b", "new"]) is None


def test_without_a_stamp_any_difference_is_a_conflict():
    assert merge([], ["a"], ["a", "b"]) is None
