"""A sample of the random histories that `python -m benchmarks.histories` runs in full."""

from benchmarks.histories import CASES, check


def test_no_stop_is_missed_forgotten_or_undone_and_nobody_is_stranded():
    seen = check(range(600))
    assert min(seen[case] for case in CASES) > 30
