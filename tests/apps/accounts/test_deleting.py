import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError
from django.test import Client

from apps.accounts.invitations import invite
from apps.accounts.tokens import find_token, issue_token
from apps.sites.services import create_site

DELETE = {"action": "delete", "delete-password": "a long test password"}


def names():
    return set(User.objects.values_list("username", flat=True))


def test_an_account_goes_with_its_secrets_and_leaves_the_site_and_its_public_token(owner_client, owner, viewer, site):
    viewer.memberships.update(role="owner")
    invite(site, inviter=owner, email="new@example.com", role="owner")
    tokens = {scope: issue_token(site, creator=owner, name=scope, scope=scope) for scope in ("write", "suggest")}
    other_browser = Client()
    other_browser.force_login(owner)

    assert "not your password" in owner_client.post("/account/", DELETE | {"delete-password": "guess"}).text
    assert "Your account is deleted" in owner_client.post("/account/", DELETE, follow=True).text
    assert names() == {"viewer"}
    assert other_browser.get("/account/").status_code == 302
    assert not site.invitations.exists()
    assert [scope for scope, secret in tokens.items() if find_token(secret)] == ["suggest"]
    other_browser.force_login(viewer)
    assert "Made by a deleted account" in other_browser.get("/sites/example.com/tokens/").text


def test_the_only_owner_of_any_site_stays_in_all(owner_client, owner, viewer):
    viewer.memberships.update(role="owner")
    create_site(name="example.org").memberships.create(user=owner, role="owner")
    assert "only owner of example.org" in owner_client.post("/account/", DELETE, follow=True).text
    assert owner.memberships.count() == 2


def test_the_command_hands_sites_to_the_admin_who_cannot_go(client, owner, site, command):
    admin = User.objects.create_superuser("admin", password=DELETE["delete-password"])
    issue_token(site, creator=owner, name="logrotate", scope="write")
    assert "need replacing: logrotate" in command("deleteaccount", "Owner")
    assert list(site.memberships.values_list("user__username", "role")) == [("admin", "owner")]

    with pytest.raises(CommandError, match="is the admin"):
        command("deleteaccount", "admin")
    client.force_login(admin)
    assert "is the admin" in client.post("/account/", DELETE, follow=True).text
    assert names() == {"admin"}
