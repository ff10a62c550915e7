from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from django.contrib.auth.models import User
from django.db import connection

from apps.accounts.setup import create_admin, setup_path

ACCOUNT = {"username": "admin", "password1": "a long test password", "password2": "a long test password"}


def test_the_link_creates_and_signs_in_the_admin_once(db, client):
    path = setup_path()
    assert setup_path() == path
    assert "no admin yet" in client.get("/sign-in/").text
    assert client.get(path).status_code == 200
    assert client.post(path, ACCOUNT).status_code == 302
    assert client.session["_auth_user_id"] == str(User.objects.get(is_superuser=True).id)
    assert setup_path() is None
    assert client.post(path, ACCOUNT | {"username": "second"}).status_code == 404
    assert User.objects.count() == 1
    assert "no admin yet" not in client.get("/sign-in/").text


def test_a_wrong_link_or_a_weak_password_creates_nobody_and_keeps_the_link(db, client):
    path = setup_path()
    assert client.post(path[:-2] + "/", ACCOUNT).status_code == 404
    assert "too common" in client.post(path, ACCOUNT | {"password1": "password", "password2": "password"}).text
    assert not User.objects.exists()
    assert setup_path() == path


def test_of_simultaneous_uses_one_wins(transactional_db):
    secret, together = setup_path().split("/")[2], Barrier(4)

    def use(number):
        together.wait()
        try:
            return create_admin(User(username=f"admin{number}"), secret)
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(use, range(4))) == 1
    assert User.objects.count() == 1
