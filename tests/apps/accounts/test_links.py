import pytest

from apps.accounts.links import adopt_port


@pytest.fixture(autouse=True)
def own_data_folder(settings, tmp_path):
    settings.DATA_DIR = tmp_path


def test_commands_link_to_the_port_that_was_last_served(owner, command):
    for port in (8123, 8000):
        adopt_port(port)
        assert command("resetlink", "owner").startswith(f"http://127.0.0.1:{port}/password/")


def test_the_operators_address_wins(owner, command, settings):
    adopt_port(8123)
    settings.PUBLIC_URL, settings.PUBLIC_URL_IS_SET = "https://logs.example.com", True
    assert command("resetlink", "owner").startswith("https://logs.example.com/password/")


def test_an_unknown_host_is_told_which_setting_admits_it(client):
    response = client.get("/", headers={"Host": "server.lan:8000"})
    assert (response.status_code, "WEBLOGMINE_URL" in response.text) == (400, True)
