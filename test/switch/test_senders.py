import pytest

from obedience_ros.switch.senders import Senders


@pytest.mark.parametrize("presses", [1, 3, 7, 50])
@pytest.mark.parametrize("lost", [(), (4, 5, 20)])
def test_a_streaming_button_is_never_taken_for_a_held_one_even_as_it_counts_past_it(presses, lost):
    senders = Senders()
    senders.identify(0, 1, down=False)
    held = senders.identify(1, presses, down=True)
    idle = {senders.identify(10 + number, number, down=False) for number in range(2, 100) if number not in lost}
    assert len(idle) == 1 and held not in idle
    assert senders.identify(200, presses + 1, down=False) == held


def test_a_message_that_is_heard_again_keeps_its_sender():
    senders = Senders()
    names = {senders.identify(number, number, down=number == 2) for number in (1, 2, 3, 1, 2, 3, 4)}
    assert len(names) == 1


def test_a_false_that_was_overtaken_neither_releases_a_held_button_nor_adds_one():
    senders = Senders()
    held = senders.identify(0, 1, down=True)
    senders.identify(1, 1, down=False)
    idle = {senders.identify(number, number, down=False) for number in (2, 3, 6, 4, 5, 7)}
    assert len(idle) == 1 and held not in idle
