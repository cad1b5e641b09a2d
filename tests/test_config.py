from datetime import timedelta

import pytest

from pliantd import ConfigError
from pliantd.config import parse_settings
from pliantd.daemon.home import Home

CLEAN = """timezone = "Europe/Zurich"
[calendars]
target = "Büro"
[schedule]
length = "90m"
never = ["friday"]
"""


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("Europe/Zurich", "europe/zurich").replace("[schedule]", "[Schedule]"),
        CLEAN.replace("90m", "1h30"),
        CLEAN.replace("90m", "1 Hour 30 min"),
        CLEAN.replace("90m", "1.5 hours"),
        CLEAN.replace('["friday"]', '"friday "'),
    ],
)
def test_a_config_saved_or_typed_another_way_means_the_same(text):
    assert parse_settings(text) == parse_settings(CLEAN)
    assert parse_settings(text).schedule.length == timedelta(minutes=90)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[shedule]", "unknown key 'shedule'; did you mean 'schedule'"),
        ("[daemon]\npol = '1s'", "daemon: unknown key 'pol'; did you mean 'poll'"),
        ("[schedule]\nlength = 45", "schedule.length: 45 is not a duration"),
        ("[schedule]\nstep = '0m'", "schedule.step: must lie between"),
        ("timezone = 'Europe/Berlim'", "did you mean 'Europe/Berlin'"),
        ("timezone = 'Berlin'", "did you mean 'Europe/Berlin'"),
        ("timezone = “UTC”", "not valid TOML.*line 1.*curly quotes"),
        ("timezone\xa0= 'UTC'", "not valid TOML.*line 1.*no-break spaces"),
        ("[accounts.a]\nurl = 'example.org'\nusername = 'a'", "accounts.a.url: write the whole"),
        ("[accounts.a]\nurl = 'https://example.org'", "accounts.a.username: .*required"),
        ("[accounts.a]\nurl = 'https://a:secret@example.org'\nusername = 'a'", "password_file"),
        ("[accounts.a]\npassword = 'secret'", "'password'; did you mean 'password_file'"),
        ("[schedule]\nhold = true\nHold = false", "'hold' is set twice"),
    ],
)
def test_a_bad_config_names_the_key_and_never_a_password(text, message):
    with pytest.raises(ConfigError, match=message) as raised:
        parse_settings(text)
    assert "secret" not in str(raised.value)


def test_relative_paths_start_at_the_config(tmp_path):
    (tmp_path / "config.toml").write_text("[daemon]\nstate_dir = 'state'")
    assert Home(tmp_path / "config.toml").state_dir == tmp_path / "state"
