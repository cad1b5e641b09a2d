import json
import stat
from dataclasses import replace

import pytest
from lxml import html

from pliantd.cli.profile_page import render
from tests.explaining.people import NOW, Machine, afternoons, assistant, meeting, report_of, teach

HOSTILE = '<script>alert(1)</script>"><img src=x>\x1b[2J[bold]'


@pytest.fixture(scope="module")
def taught():
    return teach(assistant('[preferences]\nlike = ["mornings"]'), afternoons, picks=15)


def test_a_new_user_is_credited_with_no_taste():
    report = report_of(assistant())
    assert (report.likes, report.dislikes) == ([], [])
    assert "only my defaults" in report.basis
    assert report.days == [0, 1, 2, 3, 4]


def test_a_taste_is_named_mapped_and_set_against_what_was_stated(taught):
    report = report_of(taught)
    assert any("afternoons" in taste.words and taste.sure for taste in report.likes)
    assert max(report.heat, key=report.heat.get)[1] >= 14 * 60
    [stated] = report.stated
    assert stated.verdict == "contradicted"
    assert "0 of your last 15 choices followed it" in stated.evidence


def test_what_every_wish_demanded_is_no_taste():
    report = report_of(teach(assistant(), afternoons, wish="1h next week on tue"))
    assert not any(taste.words == "Tuesdays" for taste in report.likes)


def test_a_taste_is_read_from_the_calendar_alone():
    learner = assistant()
    learner.learn_history([meeting(-day, 9) for day in range(4, 60) if -day % 7 < 5], now=NOW)
    first = report_of(learner).likes[0]
    assert "mornings" in first.words and "one-off meetings" in first.evidence


@pytest.mark.parametrize(
    "rules",
    ['hours = "sat 20:00-23:00"', 'hours = "mon-sun 00:00-24:00"', 'hours = "mon 09:00-09:20"'],
)
def test_odd_working_hours_get_a_map(taught, tmp_path, rules):
    machine = Machine(tmp_path, f"[schedule]\n{rules}", taught.choices)
    assert "better" in machine.run("profile").output
    assert json.loads(machine.run("profile", "--json").output)["heat"]


def test_the_page_stands_alone_and_a_title_stays_text(taught):
    last = taught.choices[-1]
    hostile = replace(last, request=replace(last.request, title=HOSTILE))
    text = render(replace(report_of(taught), choices=(*taught.choices[:-1], hostile)))
    page = html.fromstring(text)
    assert not page.xpath("//script | //img | //link | //*[@src or @href]")
    assert "url(" not in text and "\x1b" not in text
    assert "<script>alert(1)</script>" in page.text_content()
    assert len(page.xpath("//td[@title]")) == 5 * 16
    assert len(page.xpath("//polyline")) == 2


def test_the_page_is_private_even_over_a_public_file(taught, tmp_path):
    page = tmp_path / "profile.html"
    page.touch(0o644)
    assert Machine(tmp_path, "", taught.choices).run("profile", "--html", page).exit_code == 0
    assert stat.S_IMODE(page.stat().st_mode) == 0o600
    assert "Recent choices" in page.read_text()


def test_the_terminal_map_reads_without_colour(taught, tmp_path):
    output = Machine(tmp_path, "", taught.choices).run("profile").output
    monday = next(line for line in output.splitlines() if line.startswith("Mon"))
    assert "\x1b" not in output
    assert set(monday[4:16]).isdisjoint("▓█") and not set(monday[34:]).isdisjoint("▓█")
    kept = sum(choice.shown_rank == 1 for choice in taught.choices)
    assert f"first suggestion in {kept} of 15 choices" in output


def test_a_default_that_the_user_never_had_to_choose_is_not_their_taste():
    learner = assistant("[schedule]\ncandidates = 1")
    report = report_of(teach(learner, lambda start: True, picks=20))
    assert (report.likes, report.dislikes) == ([], [])
