import numpy as np
import pytest

from obedience_ros.policy.wording import Wording

BUSY = {"crowds": {"less": "quieter", "more": "busier"}, "wait": "queueing"}


@pytest.mark.parametrize(
    ("values", "contrast", "sentence"),
    [
        ({"risk": [1, 1], "time": [15, 9]}, {"risk": 0, "time": -6}, "It is 6 s quicker and as safe."),
        ({"risk": [2, 0], "time": [9, 1243]}, {"risk": -2, "time": 1234}, "It is safer, but 1230 s slower."),
        ({"crowds": [5, 1], "wait": [3, 2]}, {"crowds": -4, "wait": -1}, "It is quieter and has 1 min less queueing."),
        ({"stairs": [True, False]}, {"stairs": -1}, "It has no stairs."),
        ({"shelf": ["top", "low"]}, {"shelf=top": -1, "shelf=low": 0.5}, "It has low as its shelf."),
        (
            {"risk": [2, None], "time": [9, 8.5]},
            {"risk": -1, "time": -0.5},
            "It is 0.5 s quicker. I do not know how they compare in risk.",
        ),
    ],
)
def test_a_comparison_is_a_plain_sentence(values, contrast, sentence):
    wording = Wording(("a", "b"), values, BUSY, {"time": "s", "wait": "min"})
    assert wording.compare(list(contrast), np.array([*contrast.values()]), -np.ones(len(contrast)), 0, 1) == sentence
