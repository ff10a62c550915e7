from tests.instance import Instance


def test_the_deployment_checks_are_clean_with_an_https_address(tmp_path):
    with Instance(tmp_path, WEBLOGMINE_URL="https://logs.example.com") as instance:
        assert "no issues (0 silenced)" in instance.run("check", "--deploy", "--fail-level", "DEBUG")
