from datetime import timedelta

import pytest

from tests.logs import NOON, log_of

# 200 sessions. /boots and /socks go together, always by way of /shop/help; /news/a leads straight to /news/b.
FIRST_DAY = (
    [["/shop/boots", "/shop/help", "/shop/socks"]] * 30
    + [["/shop/boots", "/about", "/news/a"]] * 10
    + [["/news/a", "/news/b"]] * 40
    + [["/", "/about", "/contact"]] * 60
    + [["/", "/contact"]] * 40
    + [["/"]] * 20
)
# The way from boots to socks has dried up.
SECOND_DAY = [["/shop/boots", "/about", "/news/a"]] * 40 + FIRST_DAY[40:]


@pytest.fixture
def mined(site, upload):
    upload(site, log_of(FIRST_DAY))
    return site


@pytest.fixture
def mined_twice(mined, upload):
    upload(mined, log_of(SECOND_DAY, NOON + timedelta(days=1)), name="next.log")
    return mined


@pytest.fixture
def get(owner_client, site):
    def fetch(path="", status=200, **query):
        response = owner_client.get(f"/sites/{site.slug}/{path}", query)
        assert response.status_code == status
        return response

    return fetch
