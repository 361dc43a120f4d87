"""The analysis of sessions whose effects are known."""

import json
import shutil

import numpy as np
import pytest
from scipy import stats
from study_rig import begin, complete

from obedience_ros.cli import main
from obedience_ros.errors import InputError
from obedience_ros.studies.user_study.analysis import analyse
from obedience_ros.studies.user_study.tables import INTERRUPTED


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """Steering saves 5 s. People differ by 30 s, the second block is 8 s quicker, and practice takes 500 s."""
    folder, rng = tmp_path_factory.mktemp("study"), np.random.default_rng(0)
    for number in range(6):

        def seconds(step, own=60 + 6 * number):
            return own - 5 * (step.condition == "zq_steers") - 8 * step.block + 500 * step.practice + rng.normal(0, 0.3)

        def rating(step):
            return 60 if (step.name, step.condition) == ("tlx_effort", "zq_brakes") else step.content.scale[0]

        (session := begin(folder, f"P{number}")).write(outcome=INTERRUPTED, seconds=1.0)
        complete(session, seconds, rating, text="12")
    complete(begin(folder, "P6"), steps=13)
    return folder / "results"


@pytest.fixture
def copied(planted, tmp_path):
    return shutil.copytree(planted, tmp_path / "results")


def test_counterbalancing_recovers_the_planted_difference_from_finished_participants_alone(planted):
    analysis = analyse(planted)
    assert (analysis.sequences, analysis.unfinished, analysis.interrupted) == ({1: 3, 2: 3}, ["P6"], 6)
    seconds = analysis.measures["seconds"]
    assert seconds.means == pytest.approx({"zq_brakes": 63, "zq_steers": 58}, abs=0.3)
    (difference,) = seconds.differences
    assert (difference.condition, difference.mean) == ("zq_steers", pytest.approx(-5, abs=0.3))
    paired = seconds.scores[:, 1] - seconds.scores[:, 0]
    expected = stats.t.interval(0.95, 5, paired.mean(), stats.sem(paired))
    assert (difference.interval.low, difference.interval.high) == pytest.approx(expected)


def test_raw_workload_is_the_mean_of_six_and_words_and_empty_columns_are_no_measures(planted):
    measures = analyse(planted).measures
    assert measures["tlx"].means == {"zq_brakes": 10, "zq_steers": 0}
    assert measures["tlx"].differences[0].interval is None
    assert "in_control" in measures and not measures.keys() & {"comments", "contacts"}


def test_a_missing_rating_costs_that_participant_only_in_that_measure(copied):
    path = copied / "P0" / "answers.csv"
    path.write_text(path.read_text().replace("tlx_effort,60", "tlx_effort,NA"))
    counts = {name: len(summary.participants) for name, summary in analyse(copied).measures.items()}
    assert (counts["tlx"], counts["tlx_effort"], counts["tlx_mental"], counts["seconds"]) == (5, 5, 6, 6)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("\n1,P0", "\n2,P0", "line 2: 'version' is '2', but this release reads version 1"),
        ("finished,1,", "finished,one,", "line 3: 'finished' is 'one', which is not a number"),
        ("zq_steers", "steers", "line 6: unknown condition 'steers' .did you mean 'zq_steers'"),
        ("interrupted", "Interrupted", "line 2: unknown outcome 'Interrupted'"),
        (",false,", ",,", "'practice' is '', but it must have a value"),
        (",P0,1,", ",P0,,", "'sequence' is '', but it must have a value"),
        (",P0,", ",P1,", "P1/trials.csv: line 4 has the same participant, condition and trial as"),
    ],
)
def test_a_row_that_cannot_be_right_is_named(copied, old, new, cause):
    path = copied / "P0" / "trials.csv"
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        analyse(copied)


@pytest.mark.parametrize("blank", ["", "n/a", "NaN", "#N/A"])
def test_a_rating_may_be_left_out_as_people_and_programs_write_that(copied, blank):
    path = copied / "P0" / "answers.csv"
    path.write_text(path.read_text().replace("tlx_effort,60", f"tlx_effort,{blank}"))
    assert "P0" not in analyse(copied).measures["tlx_effort"].participants


def test_a_table_in_another_encoding_says_how_to_save_it(copied):
    path = copied / "P0" / "trials.csv"
    path.write_text(path.read_text(), encoding="utf-16")
    with pytest.raises(InputError, match=r"trials\.csv: .*save it as CSV UTF-8"):
        analyse(copied)


def test_the_command_warns_of_an_unfilled_square_and_draws(copied, capsys):
    pytest.importorskip("matplotlib")
    shutil.rmtree(copied / "P0")
    assert main(["study", "--analyse", str(copied)]) == 0
    printed = capsys.readouterr().out
    assert "2, 3. These differ" in printed and "unfinished: P6" in printed and "zq_steers - zq_brakes" in printed
    assert (copied / "analysis.png").read_bytes().startswith(b"\x89PNG")
    assert main(["study", "--analyse", str(copied), "--json", "--plot", str(copied / "a.svg")]) == 0
    assert np.shape(json.loads(capsys.readouterr().out)["measures"]["seconds"]["scores"]) == (5, 2)


def test_a_folder_with_nothing_to_analyse_says_so(tmp_path):
    with pytest.raises(InputError, match="not a study's folder"):
        analyse(tmp_path)
    complete(begin(tmp_path), steps=5)
    with pytest.raises(InputError, match="has finished every trial yet"):
        analyse(tmp_path / "results")
