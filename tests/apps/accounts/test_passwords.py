import re
from datetime import datetime, timedelta

import pytest
from axes.models import AccessAttempt
from django.contrib.auth.tokens import default_token_generator
from django.core.cache import cache
from django.core.management import CommandError
from django.test import Client
from django.utils import timezone

from apps.accounts.resets import reset_link

PASSWORD, NEW = "a long test password", "quite another phrase"
NEW_TWICE = {"new_password1": NEW, "new_password2": NEW}
SIGNED_IN, REFUSED, LOCKED = 302, 200, 429


def sign_in(username, password=PASSWORD, address="192.0.2.1", **headers):
    form = {"username": username, "password": password}
    return Client().post("/sign-in/", form, REMOTE_ADDR=address, **headers)


def lock_out(username, **options):
    return [sign_in(username, "wrong", **options).status_code for _ in range(5)]


def use_link(text):
    client = Client()
    opened = client.get(re.search(r"http://127\.0\.0\.1:8000(/password/\S+)", text)[1])
    return client.post(opened.url, NEW_TWICE).status_code if opened.status_code == 302 else opened.status_code


def test_five_failures_lock_one_name_at_one_address(owner, viewer):
    assert lock_out("owner") == [REFUSED] * 4 + [LOCKED]
    page = sign_in("owner")
    assert page.status_code == LOCKED
    assert "15 minutes" in page.text
    assert sign_in("viewer").status_code == SIGNED_IN
    assert sign_in("owner", address="192.0.2.2").status_code == SIGNED_IN


def test_headers_case_and_neighbouring_ipv6_addresses_earn_no_more_guesses(owner):
    for number, name in enumerate(["owner", "Owner", "OWNER", " owner ", "ｏwner"]):
        sign_in(name, "wrong", f"2001:db8::{number + 1}", HTTP_X_FORWARDED_FOR=f"192.0.2.{number}")
    assert sign_in("owner", address="2001:db8::99").status_code == LOCKED
    assert sign_in("Owner", address="2001:db8:0:1::1").status_code == SIGNED_IN


def test_a_lockout_ends_on_time_however_often_one_tries(owner):
    lock_out("owner")
    began = timezone.now() - timedelta(minutes=14)
    AccessAttempt.objects.update(attempt_time=began)
    assert sign_in("owner").status_code == LOCKED
    assert AccessAttempt.objects.get().attempt_time == began
    AccessAttempt.objects.update(attempt_time=began - timedelta(minutes=2))
    assert sign_in("owner").status_code == SIGNED_IN


def test_sign_in_returns_only_to_this_server(client, owner):
    form = {"username": "owner", "password": PASSWORD}
    assert client.post("/sign-in/", form | {"next": "/account/"}).url == "/account/"
    assert client.post("/sign-in/", form | {"next": "https://example.org/"}).url == "/"


def test_a_mailed_link_ignores_the_host_header_and_works_once(client, owner, settings, mailoutbox):
    settings.MAIL_ENABLED = True
    cache.clear()
    answers = [
        client.post("/password/", {"email": email}, follow=True, HTTP_HOST="localhost:1234")
        for email in ("OWNER@example.com", "owner@example.com", "nobody@example.com")
    ]
    assert all("a link is on its way" in answer.text for answer in answers)
    (mail,) = mailoutbox
    assert mail.to == ["owner@example.com"]
    assert [use_link(mail.body), use_link(mail.body)] == [302, 404]
    assert sign_in("owner", NEW).status_code == SIGNED_IN


def test_without_mail_a_command_prints_a_link_that_lifts_a_lockout(client, owner, command, mailoutbox):
    assert "weblogmine resetlink" in client.post("/password/", {"email": owner.email}).text
    assert not mailoutbox
    lock_out("owner")
    assert use_link(command("resetlink", "owner")) == 302
    assert sign_in("owner", NEW).status_code == SIGNED_IN
    with pytest.raises(CommandError, match=r"no account ower\. Accounts: owner"):
        command("resetlink", "ower")


def test_a_link_lasts_a_day(owner, monkeypatch):
    link = reset_link(owner)
    monkeypatch.setattr(default_token_generator, "_now", lambda: datetime.now() + timedelta(hours=25))
    assert use_link(link) == 404


def test_changing_the_password_signs_out_other_browsers(owner_client, owner):
    other = Client()
    other.force_login(owner)
    form = {"action": "password", **NEW_TWICE}
    assert "incorrectly" in owner_client.post("/account/", form | {"old_password": "wrong"}).text
    owner_client.post("/account/", form | {"old_password": PASSWORD})
    assert [each.get("/account/").status_code for each in (owner_client, other)] == [200, 302]
    assert sign_in("owner", NEW).status_code == SIGNED_IN


def test_changing_the_address_needs_the_password(owner_client, owner):
    for password, expected in [("wrong", "owner@example.com"), (PASSWORD, "new@example.com")]:
        owner_client.post("/account/", {"action": "email", "email": "new@example.com", "password": password})
        owner.refresh_from_db()
        assert owner.email == expected
