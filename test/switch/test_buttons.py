import pytest

from obedience_ros.switch.buttons import ResumeButton, StopButton

SENDERS = {"Fast DDS": lambda name: name, "Cyclone DDS": lambda name: f"handle of {name}"}
BOTH = frozenset("ab")


def stream(button, sender, start, end, present=BOTH):
    """One publisher repeats false."""
    for step in range(10 * start, 10 * end):
        button.see(step / 10, present)
        button.hear(step / 10, sender, False)


@pytest.mark.parametrize("sender", SENDERS.values(), ids=SENDERS)
def test_one_button_does_not_release_another_with_or_without_a_restart(sender):
    button = StopButton(0, False, [], momentary=False)
    button.hear(0, sender("a"), True)
    stream(button, sender("b"), 0, 20)
    assert button.is_held()

    restarted = StopButton(20, True, button.publishers(), momentary=False)
    stream(restarted, sender("b"), 20, 22, frozenset("b"))
    assert restarted.is_unheard(), "a is yet to be discovered"
    stream(restarted, sender("b"), 22, 40)
    assert restarted.is_unheard()

    for one in (button, restarted):
        one.hear(40, sender("a"), False)
        stream(one, sender("b"), 40, 41)
        assert not one.is_held()
        assert not one.is_unheard()


@pytest.mark.parametrize("sender", SENDERS.values(), ids=SENDERS)
def test_a_publisher_that_ends_while_down_holds_until_someone_says_false(sender):
    button = StopButton(0, False, [], momentary=False)
    button.hear(0, sender("a"), True)
    button.see(0, frozenset("a"))
    button.see(10, frozenset())
    assert button.is_held()
    stream(button, sender("b"), 10, 11, frozenset("b"))
    assert not button.is_held()


def test_a_momentary_button_must_speak_after_a_restart_only_if_it_was_down():
    button = StopButton(0, False, [], momentary=True)
    button.hear(0, "a", True)
    stream(button, "b", 0, 1)
    assert button.publishers() == {"a"}


@pytest.mark.parametrize(
    ("presses", "resumes"),
    [("_######################_", [0.1]), ("_#########_#########_", []), ("#" * 30, []), ("_##" + " " * 20 + "##", [])],
    ids=["a long press", "two short ones", "stuck", "a dropout"],
)
def test_the_resume_button_must_be_held_for_a_second(presses, resumes):
    button = ResumeButton()
    heard = [button.hear(step / 10, mark == "#") for step, mark in enumerate(presses) if mark != " "]
    assert [since for since in heard if since is not None] == resumes


def test_a_freeze_does_not_count_as_time_in_which_a_publisher_would_have_been_discovered():
    button = StopButton(0, False, ["a"], momentary=False)
    button.see(100, frozenset())
    assert button.is_unheard()
    assert button.publishers() == {"a"}


def test_a_publisher_that_speaks_before_it_is_in_the_graph_is_still_remembered():
    button = StopButton(0, False, ["a"], momentary=False)
    button.hear(0, "a", True)
    assert button.publishers() == {"a"}
