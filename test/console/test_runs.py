import pytest
from console_bench import RUN, Bench


@pytest.fixture
def bench():
    return Bench(simulated=True)


def drive(bench, *shadows, tremor=0.0, pace=1.0, last_metre=None, **end):
    """A whole run, with a stretch for each setting of `shadow`."""
    bench.run = RUN | {"run": bench.run["run"] + 1}
    bench.wait(0.1)
    bench.push(tremor=tremor, pace=pace)
    for shadow in shadows:
        bench.summary["shadow"] = shadow
        bench.run["seconds"] += 10
        bench.wait(0.1)
    bench.ask("order", ahead=1, **{"tremor": tremor, "pace": pace, **(last_metre or {})})
    bench.run |= {"arrived": True, **end}
    bench.wait(0.1)
    return "{advice} {warning}".format_map(bench.frame()["simulator"])


def test_a_run_with_help_and_one_without_are_compared_until_a_start_over(bench):
    assert "again without help" in drive(bench, False, seconds=31)
    assert "Tremor differed, so these runs cannot be compared" in drive(bench, True, tremor=0.5, seconds=40, contacts=3)
    bench.summary["shadow"] = False
    bench.wait(0.1)
    figures = [(run["seconds"], run["contacts"], run["sliders"]["tremor"]) for run in bench.frame()["results"]]
    assert figures == [(31, 0, 0), (40, 3, 0.5)]
    bench.ask("reset")
    assert not any("shadow" in call for call in bench.calls)
    bench.wait(0.1)
    assert bench.frame()["results"] == [None, None]


def test_a_run_that_had_help_for_part_of_the_way_does_not_count(bench):
    assert "does not count" in drive(bench, True, False)
    assert bench.frame()["results"] == [None, None]


@pytest.mark.parametrize("slider", ["tremor", "delay", "pace"])
def test_a_run_whose_sliders_moved_in_its_last_metre_does_not_count(bench, slider):
    assert f"{slider.title()} changed on the way" in drive(bench, False, last_metre={slider: 0.5})
    assert bench.frame()["results"] == [None, None]


def test_runs_at_different_paces_are_flagged_until_one_is_repeated(bench):
    drive(bench, False, pace=0.7)
    assert "Pace differed" in drive(bench, True)
    bench.push(tremor=1)  # After the arrival, this changes nothing.
    assert "Tremor" not in bench.frame()["simulator"]["warning"]
    assert "Now try" in drive(bench, True, pace=0.7)


@pytest.mark.parametrize(("yaw", "way"), [(1.5, "back off"), (-1.5, "drive forwards")])
def test_a_contact_says_how_to_get_away(bench, yaw, way):
    bench.wait(0.1)
    bench.run |= {"pose": [0, 1, yaw], "contacts": 1, "last_contact": {"kind": "obstacle", "at": [0, 1]}}
    bench.wait(0.1)
    bench.run |= {"pose": [0, 0.9, yaw]}  # Getting away does not change the advice.
    bench.wait(0.1)
    assert bench.banner() == f"Contact: You hit an obstacle. To get away, {way} before you turn."


def test_even_a_brief_contact_is_shown_long_enough_to_be_read(bench):
    bench.wait(0.1)
    bench.run |= {"falls": 1, "last_contact": {"kind": "drop", "at": [1, 0]}}
    bench.wait(1.5)
    assert bench.banner() == "Contact: You drove over the drop. To get away, back off before you turn."
    bench.wait(1)
    assert bench.banner().startswith("Ready")
