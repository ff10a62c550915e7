from apps.accounts.models import Membership


def choose(client, user, *slugs):
    client.force_login(user)
    client.post("/account/", {"action": "digests", "digest": slugs})
    return list(Membership.objects.filter(wants_digest=True).values_list("user__username", "site__slug", "role"))


def test_a_member_can_choose_only_their_own_sites(client, viewer, outsider):
    assert choose(client, viewer, "example.com", "example.org") == [("viewer", "example.com", "viewer")]
    assert choose(client, viewer) == []


def test_the_admin_can_choose_any_site(client, admin_user, site):
    assert choose(client, admin_user, "example.com") == [("admin", "example.com", "owner")]
