"""Changing who belongs to a site. A site that has an owner always keeps one."""

from typing import Any

from django.db import transaction

from apps.accounts.access import add_owner, is_owner, sites_of
from apps.accounts.models import Membership, Token
from apps.sites.models import Site
from apps.sites.services import lock_site
from weblogmine.engine.errors import InputError

Role = Membership.Role


@transaction.atomic
def set_role(site: Site, user: Any, role: str | None, *, by: Any) -> list[str]:
    """A role of None removes the member. Returns the names of the tokens that this revoked."""
    lock_site(site.id)
    membership = site.memberships.filter(user=user)
    if role != Role.OWNER and membership.filter(role=Role.OWNER).exists():
        _keep_an_owner(site, leaving=user, by=by)
    if role:
        membership.update(role=role)
    else:
        membership.delete()
    return [] if is_owner(user, site) else _close_side_doors(site, user)


@transaction.atomic
def delete_account(user: Any, *, by: Any) -> list[str]:
    """Leaves every site first, and deletes none. Returns the names of the tokens that this revoked."""
    if user.is_superuser:
        raise InputError(f"{user} is the admin, whose account cannot be deleted.")
    revoked = [name for site in sites_of(user).order_by("id") for name in set_role(site, user, None, by=by)]
    user.delete()
    return revoked


def _keep_an_owner(site: Site, leaving: Any, by: Any) -> None:
    if site.memberships.filter(role=Role.OWNER).exclude(user=leaving).exists():
        return
    if not by.is_superuser or by == leaving:
        raise InputError(
            f"{leaving} is the only owner of {site}. First make someone else an owner, or delete the site."
        )
    add_owner(by, site)


def _close_side_doors(site: Site, user: Any) -> list[str]:
    """A former owner has seen these secrets, and could come back in with them."""
    site.invitations.filter(inviter=user).delete()
    tokens = site.tokens.filter(creator=user).exclude(scope=Token.Scope.SUGGEST)
    names = [token.name for token in tokens]
    tokens.delete()
    return names


@transaction.atomic
def choose_digests(user: Any, slugs: list[str]) -> None:
    user.memberships.update(wants_digest=False)
    for site in sites_of(user).filter(slug__in=slugs):
        if user.is_superuser:
            add_owner(user, site)
        site.memberships.filter(user=user).update(wants_digest=True)
