import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from apps.accounts.invitations import accept, find_invitation, invite
from apps.accounts.models import Invitation
from apps.accounts.tokens import issue_token

MEMBERS = "/sites/example.com/members/"
ACCOUNT = {"username": "newcomer", "password1": "a long test password", "password2": "a long test password"}


def roles(site):
    return dict(site.memberships.values_list("user__username", "role"))


def link_in(text):
    return re.search(r"http://127\.0\.0\.1:8000(/join/\w+/)", text)[1]


def invited(site, owner, role="viewer"):
    return link_in(invite(site, inviter=owner, email="new@example.com", role=role))


def change(client, user, role):
    return client.post(f"{MEMBERS}{user.memberships.get().id}/", {"role": role})


def test_without_mail_the_link_is_shown_once_and_works_once(owner_client, site):
    link = link_in(owner_client.post(MEMBERS, {"email": "new@example.com", "role": "viewer"}).text)
    secret = link.split("/")[2]
    assert secret not in owner_client.get(MEMBERS).text + str(Invitation.objects.values().get())
    newcomer = Client()
    assert 'value="new@example.com"' in newcomer.get(link).text
    assert newcomer.post(link, ACCOUNT).status_code == 302
    assert newcomer.get(MEMBERS).status_code == 200
    assert Client().post(link, ACCOUNT | {"username": "another"}).status_code == 404
    assert roles(site) == {"owner": "owner", "newcomer": "viewer"}
    assert not User.objects.get(username="newcomer").is_superuser


def test_with_mail_the_link_is_sent_and_not_shown(owner_client, settings, mailoutbox):
    settings.MAIL_ENABLED = True
    page = owner_client.post(MEMBERS, {"email": "new@example.com", "role": "owner"}, follow=True, HTTP_HOST="localhost")
    (mail,) = mailoutbox
    assert mail.to == ["new@example.com"]
    assert link_in(mail.body) not in page.text
    assert Client().get(link_in(mail.body)).status_code == 200


def test_when_mail_fails_the_link_is_shown(owner_client, settings, monkeypatch):
    def refuse(*_):
        raise ConnectionRefusedError

    settings.MAIL_ENABLED = True
    monkeypatch.setattr("apps.accounts.mail.send_mail", refuse)
    page = owner_client.post(MEMBERS, {"email": "new@example.com", "role": "viewer"}).text
    assert "could not be sent" in page
    assert Client().get(link_in(page)).status_code == 200


def test_an_existing_user_joins_only_by_accepting(client, site, owner, outsider):
    link = invited(site, owner)
    assert "already exists" in client.post(link, ACCOUNT | {"username": "Outsider"}).text
    client.force_login(outsider)
    client.get(link)
    assert "outsider" not in roles(site)
    client.post(link)
    assert roles(site)["outsider"] == "viewer"
    assert outsider.memberships.count() == 2


def test_an_owner_trying_the_link_neither_spends_it_nor_is_demoted(owner_client, site, owner):
    link = invited(site, owner)
    assert "has this access already" in owner_client.post(link).text
    assert roles(site) == {"owner": "owner"}
    assert Client().get(link).status_code == 200


def test_an_invitation_can_promote(client, site, owner, viewer):
    client.force_login(viewer)
    client.post(invited(site, owner, "owner"))
    assert roles(site)["viewer"] == "owner"


@pytest.mark.parametrize("end", ["expired", "withdrawn", "replaced"])
def test_an_ended_invitation_admits_nobody(owner_client, site, owner, end):
    link = invited(site, owner)
    if end == "expired":
        Invitation.objects.update(expires=timezone.now() - timedelta(seconds=1))
    elif end == "withdrawn":
        owner_client.post(f"/sites/example.com/invitations/{Invitation.objects.get().id}/withdraw/")
    else:
        invited(site, owner)
    assert Client().post(link, ACCOUNT).status_code == 404
    assert User.objects.count() == 1


def test_of_two_who_opened_one_invitation_the_second_gets_no_account(site, owner):
    invitation = find_invitation(invited(site, owner).split("/")[2])
    assert [accept(invitation, User(username=name)) for name in ("first", "second")] == [True, False]
    assert not User.objects.filter(username="second").exists()


@pytest.mark.parametrize("role", ["viewer", "none"])
def test_the_only_owner_must_name_another_first(owner_client, site, owner, viewer, role):
    change(owner_client, owner, role)
    owner_client.post("/sites/example.com/leave/")
    assert "only owner" in owner_client.get(MEMBERS).text
    assert roles(site) == {"owner": "owner", "viewer": "viewer"}
    change(owner_client, viewer, "owner")
    change(owner_client, owner, role)
    assert roles(site) == {"viewer": "owner"} | ({"owner": "viewer"} if role == "viewer" else {})


def test_the_admin_takes_over_from_the_last_owner(admin_client, site, owner):
    change(admin_client, owner, "none")
    assert roles(site) == {"admin": "owner"}


@pytest.mark.parametrize("role", ["viewer", "none"])
def test_a_former_owner_keeps_no_secret_that_works(admin_client, admin_user, site, owner, role):
    link = invited(site, owner, "owner")
    for scope in ("read", "write", "suggest"):
        issue_token(site, creator=owner, name=scope, scope=scope)
    issue_token(site, creator=admin_user, name="another's", scope="write")
    change(admin_client, owner, role)
    assert "need replacing: read, write" in admin_client.get(MEMBERS).text
    assert [token.name for token in site.tokens.all()] == ["suggest", "another's"]
    assert Client().get(link).status_code == 404


def test_a_site_name_that_no_database_can_hold_is_not_found(owner_client):
    assert owner_client.get("/sites/%00/members/").status_code == 404


def test_an_unknown_role_changes_nothing(owner_client, site, viewer):
    assert change(owner_client, viewer, "").status_code == 400
    assert roles(site)["viewer"] == "viewer"


def test_a_viewer_sees_no_addresses_and_can_leave(client, site, owner, viewer):
    invited(site, owner)
    client.force_login(viewer)
    assert "@example.com" not in client.get(MEMBERS).text
    client.post("/sites/example.com/leave/")
    assert client.get(MEMBERS).status_code == 404
