import pytest
from console_bench import RUN, Bench


@pytest.fixture
def bench():
    return Bench(simulated=True)


def drive(bench, *shadows, tremor=0.0, **end):
    """A whole run, with a stretch for each setting of `shadow`."""
    bench.run = RUN | {"run": bench.run["run"] + 1}
    bench.wait(0.1)
    bench.push(tremor=tremor)
    for shadow in shadows:
        bench.summary["shadow"] = shadow
        bench.run["seconds"] += 10
        bench.wait(0.1)
    bench.run |= {"arrived": True, **end}
    bench.wait(0.1)
    return bench.frame()["simulator"]["advice"]


def test_a_run_with_help_and_one_without_are_compared_until_a_start_over(bench):
    assert "again without help" in drive(bench, False, seconds=31)
    assert "hand differed" in drive(bench, True, tremor=0.5, seconds=40, contacts=3)
    bench.summary["shadow"] = False
    bench.wait(0.1)
    figures = [(run["seconds"], run["contacts"], run["tremor"]) for run in bench.frame()["results"]]
    assert figures == [(31, 0, 0), (40, 3, 0.5)]
    bench.ask("reset")
    bench.wait(0.1)
    assert bench.frame()["results"] == [None, None]


def test_a_run_that_had_help_for_part_of_the_way_does_not_count(bench):
    assert "does not count" in drive(bench, True, False)
    assert bench.frame()["results"] == [None, None]


def test_even_a_brief_contact_is_shown_long_enough_to_be_read(bench):
    bench.wait(0.1)
    bench.run |= {"falls": 1, "last_contact": {"kind": "drop", "at": [1, 0]}}
    bench.wait(1.5)
    assert bench.banner() == "Contact: You drove over the drop."
    bench.wait(1)
    assert bench.banner().startswith("Ready")
