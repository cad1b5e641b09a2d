import json
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.optimize import minimize
from scipy.stats import spearmanr

from pliantd.cli import main
from pliantd.evaluation.paper.experiment import average, run_users
from pliantd.evaluation.paper.protocol import METRICS, Condition, measure, preferences, simulate
from pliantd.evaluation.paper.world import COMMITMENTS, make_user
from pliantd.learning.paper.svm import fit_ranking
from pliantd.learning.timeline import merged

SMALL = ["experiment", "--users", "1", "--sessions", "3"]


def test_the_svm_minimises_the_papers_objective():
    rng = np.random.default_rng(0)
    pairs, costs = rng.normal(0.5, 1, (41, 4)), rng.uniform(0.05, 0.5, 41)

    def dual(support):
        return (support @ pairs) @ (support @ pairs) / 2 - support.sum()

    support = minimize(dual, costs / 2, bounds=[(0, cost) for cost in costs]).x
    assert fit_ranking(pairs, costs) == pytest.approx(support @ pairs, abs=0.03)


def test_one_pair_is_enough_to_learn_from():
    assert fit_ranking(np.array([[1.0, -1]]), np.ones(1)) == pytest.approx([0.5, -0.5], abs=0.02)


@pytest.mark.parametrize("meetings", COMMITMENTS.values())
def test_no_meeting_or_solution_overlaps_another_meeting(meetings):
    for problem in make_user(0, 0, meetings, 4).problems:
        assert len(problem.calendar) == meetings
        for solution in problem.solutions():
            week = np.vstack([problem.calendar, solution])
            assert np.diff(merged(week)).sum() == np.diff(week).sum()


@pytest.mark.parametrize(
    ("feedback", "pairs"),
    [
        ("present", {(2, 1), (2, 0)}),
        ("candidate", {(3, 2), (3, 1), (3, 0)}),
        ("rank", {(2, 1), (2, 0), (1, 0)}),
    ],
)
def test_each_kind_of_feedback_gives_its_pairs(feedback, pairs):
    assert set(zip(*preferences(np.arange(4.0), [1, 2, 0], feedback), strict=True)) == pairs


def test_the_metrics_of_a_worked_example():
    scores, utilities = np.array([1.0, 3, 3, 0, 2]), np.array([9.0, 7, 5, 5, 1])
    measured = measure(np.array([0, 7.0]), np.array([3.0, 4]), scores, utilities, [1, 2])
    expected = [np.hypot(3, 3), 0.8, spearmanr(scores, utilities).statistic, 1.75, 1]
    assert measured == pytest.approx(expected)


def test_picks_teach_and_stated_preferences_give_a_head_start():
    conditions = [Condition(), Condition(stated="many")]
    users = [list(simulate(conditions, user, seed=0, sessions=50).values()) for user in range(5)]
    picks, stated = np.mean(users, axis=0)[:, :, METRICS.index("spearman")]
    assert picks[:5].mean() < 0.4 < 0.55 < picks[-10:].mean() < stated[:5].mean()


def test_the_seed_decides_the_result_and_the_number_of_processes_does_not():
    def run(seed, jobs):
        curves, regret = average(list(run_users(2, seed=seed, sessions=2, jobs=jobs)))
        return [curve.round(6).tolist() for curve in curves.values()], regret

    assert run(0, 1) == run(0, 2) != run(1, 1)


def test_the_command_prints_the_tables_and_saves_the_figures(tmp_path):
    result = CliRunner().invoke(main, [*SMALL, "--figures", str(tmp_path / "new")])
    assert result.exit_code == 0
    assert all(
        text in result.stdout
        for text in ("Table 4", "Table 5", "Table 6", "(46.32)", "pliant-2005")
    )
    assert [path.read_bytes()[1:4] for path in (tmp_path / "new").iterdir()] == [b"PNG"] * 2


def test_without_matplotlib_the_tables_still_come(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    result = CliRunner().invoke(main, [*SMALL, "--json"])
    tables = json.loads(result.stdout)["tables"]
    assert [len(rows) for rows in tables.values()] == [16, 6, 9, 16]
    assert tables["Table 4"][0]["paper"] == {"distance": 47.01, "spearman": 0.82}
    assert "`plot` extra" in result.stderr


def test_figures_that_cannot_be_made_are_refused_before_the_run(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    result = CliRunner().invoke(main, [*SMALL, "--figures", str(tmp_path / "file" / "plots")])
    assert (result.exit_code, result.stdout) == (1, "")
    assert "cannot write to" in result.stderr

    monkeypatch.setitem(sys.modules, "matplotlib", None)
    result = CliRunner().invoke(main, [*SMALL, "--figures", str(tmp_path)])
    assert (result.exit_code, result.stdout) == (1, "")
    assert "`plot` extra" in result.stderr
