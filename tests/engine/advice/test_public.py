import polars as pl
import pytest

from weblogmine.engine.advice.public import is_private, public_pages
from weblogmine.engine.sessions.visits import Visits

PRIVATE = [
    "/logout",
    "/user/sign-out",
    "/LogOff.aspx",
    "/shop?add-to-cart=12",
    "/cart/add",
    "/posts/7/delete",
    "/unsubscribe/weekly",
    "/account",
    "/my-account/orders",
    "/en/profile",
    "/checkout/thank-you",
    "/wp-login.php",
    "/reset-password",
    "/forgot_password",
    "/share/3f2a9c1e7b4d4e0f",
    "/d/123e4567-e89b-12d3-a456-426614174000",
    "/s/aB3xK9mQ2z",
    "/i/xQzLpWvRtYuK",
    "/page?action=edit",
    "/people/someone@example.com",
    "/doc?token=abc",
    "/orders/1234",
    "/download-invoice/3",
    "/shopping-cart",
    "/shoppingcart.aspx",
    "/view-cart",
    "/my-bag",
    "/account-settings",
    "/account_edit.php",
    "/edit-profile",
    "/change-email",
    "/changepassword.aspx",
    "/cancel-subscription",
    "/checkout-step-2",
    "/user_login.php",
    "/orderhistory",
    "/apply-coupon",
    "/set-language/de",
    "/2fa",
    "/<img/src=x>",
    "/\\elsewhere.example",
    "/ticket/4006381333931",
    "/log%20out",
    "/LogoutServlet",
    "/token/abcdefgh",
    "/shop;jsessionid=AB12",
    "/share/xkqzjvbwplmrtnhg",
    "/doc/QWxhZGRpbjpvcGVu",
    "/k/7GH3-K9PQ-22XA-M4ZL",
]
PUBLIC = [
    "/",
    "/blog/how-to-delete-a-branch",
    "/accounting",
    "/cartography",
    "/products/iphone15pro",
    "/2016/02/25/scala-days-2016",
    "/docs/XMLHttpRequest",
    "/shuttle/missions/sts-70/mission-sts-70.html",
    "/?p=123",
    "/about/key-people",
    "/products/12345",
    "/blog/catalog-offers",
    "/design-office",
    "/products/golf-cart",
    "/blog/account-based-marketing",
    "/docs/user-guide",
    "/readme.txt",
    "/about-me",
    "/add-ons",
    "4006381333931",
    "B08N5WRWNW",
    '12" pizza',
    "/de/geschwindigkeitsbegrenzung",
]


@pytest.mark.parametrize("name", PRIVATE + PUBLIC)
def test_addresses_that_act_or_identify_are_private(name):
    assert is_private(pl.Series([name])).tolist() == [name in PRIVATE]


def test_a_public_page_needs_ten_visitors_not_ten_sessions():
    visits = Visits.from_pages([["/a", "/logout"]] * 10 + [["/b"]] * 9 + [["/c"]] * 30)
    visits = Visits(visits.frame.with_columns(pl.col("visitor").clip(upper_bound=25) * -(2**40 + 1)))
    assert visits.names.filter(public_pages(visits)).to_list() == ["/a"]
