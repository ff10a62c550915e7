import re

import pytest

from apps.accounts.models import Token

TOKENS = "/sites/example.com/tokens/"


def test_a_token_is_shown_once_stored_hashed_and_revocable(owner_client):
    page = owner_client.post(TOKENS, {"name": "script", "scope": "read"})
    assert "no-store" in page["Cache-Control"]
    secret = re.search(r'id="token">(\w+)<', page.text)[1]
    assert secret[-20:] not in owner_client.get(TOKENS).text + str(Token.objects.values().get())
    headers = {"Authorization": f"Bearer {secret}"}
    assert owner_client.get("/api/v1/files", headers=headers).status_code == 200
    assert "Last used" in owner_client.get(TOKENS).text
    owner_client.post(f"{TOKENS}{Token.objects.get().id}/revoke/")
    assert "revoked" in owner_client.get("/api/v1/files", headers=headers).json()["detail"]


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer ", "Basic b3duZXI6eA==", "Bearer é\0", "Bearer a b"])
def test_neither_a_cookie_nor_a_malformed_header_is_a_token(owner_client, header):
    answer = owner_client.get("/api/v1/files", headers={"Authorization": header})
    assert (answer.status_code, answer["WWW-Authenticate"]) == (401, "Bearer")
    assert "token" in answer.json()["detail"]


def test_a_call_in_steady_use_only_reads(api, django_assert_num_queries):
    api.get("/api/v1/files/1")
    with django_assert_num_queries(2):
        api.get("/api/v1/files/1")


def test_wrong_addresses_methods_and_failures_are_answered_in_json(api, monkeypatch):
    monkeypatch.setattr("apps.api.files.paged", lambda *_: 1 / 0)
    answers = [api.get("/api/v1/file"), api.delete("/api/v1/files"), api.get(f"/api/v1/files/{10**30}")]
    answers.append(api.get("/api/v1/files"))
    assert [answer.status_code for answer in answers] == [404, 405, 404, 500]
    assert all(list(answer.json()) == ["detail"] and "division" not in answer.text for answer in answers)
