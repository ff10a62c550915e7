import pytest
from django.test import Client

from apps.accounts.tokens import issue_token


@pytest.fixture
def token(site, owner):
    return issue_token(site, creator=owner, name="tests", scope="write")


@pytest.fixture
def api(token):
    return Client(headers={"Authorization": f"Bearer {token}"}, enforce_csrf_checks=True)
