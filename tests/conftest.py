import os
import shutil
from io import BytesIO, StringIO

import pytest
from django.core.management import call_command
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from apps.accounts.models import Membership
from apps.jobs.inline import work
from apps.logs.services import add_file
from apps.sites.services import create_site

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
hypothesis_settings.load_profile("seeded")


@pytest.fixture
def site(db):
    return create_site(name="example.com")


def _member(django_user_model, name, site, role):
    user = django_user_model.objects.create_user(name, f"{name}@example.com", "a long test password")
    Membership.objects.create(site=site, user=user, role=role)
    return user


@pytest.fixture
def owner(django_user_model, site):
    return _member(django_user_model, "owner", site, Membership.Role.OWNER)


@pytest.fixture
def viewer(django_user_model, site):
    return _member(django_user_model, "viewer", site, Membership.Role.VIEWER)


@pytest.fixture
def outsider(django_user_model, site):
    """The owner of another site."""
    return _member(django_user_model, "outsider", create_site(name="example.org"), Membership.Role.OWNER)


@pytest.fixture
def owner_client(client, owner):
    client.force_login(owner)
    return client


@pytest.fixture
def upload(db):
    """Add a file as the browser does, and run every job that follows."""

    def add(site, content, name="access.log", **options):
        file, _ = add_file(site, name=name, stream=BytesIO(content), **options)
        work(site)
        site.refresh_from_db()
        file.refresh_from_db()
        return file

    return add


@pytest.fixture
def command(db):
    """Run a command in this process and return what it printed."""

    def run(*words):
        output = StringIO()
        call_command(*map(str, words), stdout=output)
        return output.getvalue()

    return run


@pytest.fixture(scope="module")
def chromium():
    """It ends with the module: while Playwright's event loop runs, Django refuses to use a database."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium"))
