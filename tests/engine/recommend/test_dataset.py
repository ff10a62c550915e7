from io import BytesIO

import polars as pl
import pytest

from weblogmine.engine.errors import InputError
from weblogmine.engine.recommend import dataset
from weblogmine.engine.recommend.dataset import from_ratings, from_visits, read_ratings
from weblogmine.engine.sessions.visits import Visits

ROWS = [("ann", "/a", 4.5), ("ann", "/b", 2.0), ("bo", "/a", 1.0)]


def timed():
    frame = Visits.from_pages([["/c", "/a", "/c", "/b"], ["/b", "/a"]]).frame
    return Visits(frame.with_columns(start=pl.Series([900, 100]), offsets=pl.Series([[0, 5, 45, 52], [0, 200]])))


def entries(data):
    return list(zip(data.names[data.histories.pages], (data.histories.ratings * data.scale).round(4), strict=True))


def test_sessions_run_from_oldest_and_keep_the_order_of_first_views():
    data = from_visits(timed(), "views")
    assert entries(data) == [("/b", 1), ("/a", 1), ("/c", 2), ("/a", 1), ("/b", 1)]
    assert data.starts.tolist() == [100, 900]


def test_time_adds_up_over_views_and_a_last_page_gets_its_median():
    assert entries(from_visits(timed(), "time")) == [("/b", 5), ("/a", 3), ("/c", 2), ("/a", 3), ("/b", 5)]


def test_baskets_have_no_order_and_no_ratings():
    baskets = Visits.from_pages([["a", "b"]])
    assert not from_visits(baskets).histories.ordered
    with pytest.raises(InputError, match="Baskets"):
        from_visits(baskets, "time")


def test_limits_keep_the_most_viewed_pages(monkeypatch):
    monkeypatch.setattr(dataset, "MAX_PAGES", 2)
    monkeypatch.setattr(dataset, "MAX_LENGTH", 1)
    assert [name for name, _ in entries(from_visits(timed()))] == ["/b", "/a"]


@pytest.mark.parametrize(
    "text",
    [
        "user,item,rating\nann,/a,4.5\nann,/b,2\nbo,/a,1\n",
        "\ufeffRating;User ID;Page;When\r\n1;bo;/a;x\r\n4,5;ann;/a;x\r\n\r\n2;ann;/b;x\r\n",
        "who,what,liking\nann,/a,3\nann,/b,2\nbo,/a,1\nann,/a,4.5\nbo,/b,\n",
        "stars,who,what\n4.5,ANN,/a\n2,Ann.,/b\n1,bo,/a\n",
    ],
)
def test_ratings_as_people_save_them(text):
    assert read_ratings(BytesIO(text.encode())).rows() == ROWS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("user,item\na,b\n", 'No column is named "rating"'),
        ("user,item,timestamp\na,b,1700000000\n", 'No column is named "rating"'),
        ("user,item,rating\na,b,4\na,c,good\na,d,1\n", "good"),
        ("user,item,rating\na,b,4\n,c,3\n", '"user" is empty in 1'),
        ("user,item,rating\na,b,\n", "no rating"),
    ],
)
def test_bad_ratings_name_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        read_ratings(BytesIO(text.encode()))


@pytest.mark.parametrize("users", [("aB3", "Ab3"), ("007", "7"), ("1234567890123456788", "1234567890123456789")])
def test_codes_that_look_alike_stay_apart(users):
    text = "user,item,rating\n" + "".join(f"{user},x,4\n" for user in users)
    assert sorted(read_ratings(BytesIO(text.encode()))["user"]) == sorted(users)


def test_a_scale_through_zero_keeps_every_rating_and_its_distances():
    data = from_ratings(pl.DataFrame({"user": list("aaa"), "item": list("xyz"), "rating": [-10.0, 0, 10]}))
    assert entries(data) == [("x", 5), ("y", 15), ("z", 25)]
