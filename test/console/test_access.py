import socket

import pytest

from obedience_ros.console.access import AccessControl
from obedience_ros.console.settings import ConsoleSettings
from obedience_ros.errors import SettingError

TOKEN = "0123456789abcdef+/=="


@pytest.fixture
def access(tmp_path):
    return lambda **settings: AccessControl(ConsoleSettings(**settings), tmp_path / "state")


@pytest.mark.parametrize("host", ["localhost:8765", "LocalHost", "localhost.:1", "127.0.0.1:9000", "[::1]:8765"])
def test_this_computer_needs_no_token(access, host):
    assert access().check_site(host, f"http://{host}") is access().check_token("") is access().token_file is None


@pytest.mark.parametrize(
    "host",
    ["", "site.test", "localhost.site.test", "127.0.0.1.site.test", "site.test@localhost", "0.0.0.0", "192.0.2.1"],
)
def test_a_foreign_host_name_is_refused(access, host):
    assert access().check_site(host, f"http://{host}").status == 403


@pytest.mark.parametrize("origin", ["null", "", "http://site.test", "http://localhost:3000", "http://localhost:87650"])
def test_a_foreign_origin_is_refused_even_from_another_port(access, origin):
    assert access().check_site("localhost:8765", origin).status == 403


@pytest.mark.parametrize(
    "settings",
    [*({"host": host} for host in ("0.0.0.0", "::", "", "192.0.2.1", "robot.test")), {"allowed_hosts": "a.test"}],
)
def test_any_other_address_needs_a_private_and_lasting_token(access, settings):
    file = access(**settings).token_file
    token = file.read_text().strip()
    assert file.stat().st_mode & 0o777 == 0o600
    assert access(**settings).check_token(token) is None
    assert {access(**settings).check_token(wrong).status for wrong in ("", token[:-1], token + "0", "é\udcff")} == {401}


def test_on_the_network_only_addresses_and_known_names_lead_here(access):
    open_access = access(host="0.0.0.0", allowed_hosts="Robot.Lab.test")
    for host in ("192.0.2.1:8765", "[2001:db8::1]", "robot.lab.test", socket.gethostname()):
        assert open_access.check_site(host, None) is None
    assert open_access.check_site("site.test", None).status == 403


@pytest.mark.parametrize("text", [TOKEN, f"\ufeff{TOKEN}\r\n", f"\n  {TOKEN} \n\n"])
def test_a_token_file_is_read_as_editors_save_it(access, tmp_path, text):
    (tmp_path / "token").write_text(text, encoding="utf-8")
    assert access(token_file=tmp_path / "token").check_token(TOKEN) is None
    assert access(token_file=tmp_path / "token").check_token("").status == 401


@pytest.mark.parametrize("content", [None, b"", b"hunter2", b"hunter2 hunter2 hunter2", TOKEN.encode("utf-16")])
def test_a_weak_or_missing_token_is_an_error_that_does_not_quote_it(access, tmp_path, content):
    if content is not None:
        (tmp_path / "secret").write_bytes(content)
    with pytest.raises(SettingError, match="secret") as caught:
        access(token_file=tmp_path / "secret")
    assert "hunter2" not in str(caught.value)
