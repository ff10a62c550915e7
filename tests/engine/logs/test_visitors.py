import polars as pl
from crawleruseragents import CRAWLER_USER_AGENTS_DATA

from weblogmine.engine.logs.schema import Verdict
from weblogmine.engine.logs.settings import CleaningSettings
from weblogmine.engine.logs.visitors import describe_addresses, describe_agents

PHONE = (
    "Mozilla/5.0 (Linux; Android 13; {}) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0.0.0 Mobile Safari/537.36"
)


def verdicts(describe, texts, **settings):
    return describe(pl.Series(texts), CleaningSettings(**settings))["verdict"].to_list()


def test_every_example_in_the_maintained_list_is_a_robot():
    agents = [agent for robot in CRAWLER_USER_AGENTS_DATA for agent in robot["instances"]]
    passed = [a for a, v in zip(agents, verdicts(describe_agents, agents), strict=True) if v != Verdict.ROBOT_AGENT]
    assert len(agents) > 1000
    # The list also names apps in which people read.
    assert [agent for agent in passed if not any(app in agent for app in ("Viber", "Fluid", "MetaIAB"))] == []


def test_phones_and_apps_are_browsers():
    agents = [PHONE.format(model) for model in ("CUBOT KingKong 9", "CUBOT_X30", "Cubot Note 20", "ViewSonic V350")]
    apps = ("SogouMobileBrowser/5.28", "Viber/20.1", "Instagram 300.0", "[FB_IAB/FB4A;FBAV/450.0;]", "DuckDuckGo/5")
    agents += [f"{PHONE.format('K')} {app}" for app in (*apps, "MetaIAB Facebook", "YaBrowser/24.1", "Line/13.1")]
    agents += ["Lynx/2.9.0 libwww-FM/2.14", "Opera/9.80 (Android; Opera Mini/36.2) Presto/2.12"]
    assert dict(zip(agents, verdicts(describe_agents, agents), strict=True)) == dict.fromkeys(agents, Verdict.BROWSER)


def test_unlisted_robots_give_themselves_away():
    agents = ["Mozilla/5.0 (compatible; BrandNewBot/1.0)", "Thing/1 (+https://example.org)", "Java/17"]
    agents += ["Mozilla/5.0 (compatible;)", "Mozilla/5.0 (Windows NT; en-US) WindowsPowerShell/5.1"]
    assert set(verdicts(describe_agents, agents)) == {Verdict.ROBOT_AGENT}


def test_the_admin_overrules_by_agent():
    found = verdicts(describe_agents, ["KioskBot/1", PHONE.format("QA")], always_people=("kioskbot",), staff=("; qa)",))
    assert found == [Verdict.PERSON, Verdict.STAFF]


def test_a_quoted_agent_is_matched_whole():
    found = verdicts(describe_agents, ["Mozilla/5.0", "Mozilla/5.0 (Googlebot/2.1)"], always_people=('"Mozilla/5.0"',))
    assert found == [Verdict.PERSON, Verdict.ROBOT_AGENT]


def test_the_admin_overrules_by_range():
    clients = ["10.0.0.0", "10.0.255.255", "10.1.0.0", "10.0.0.7", "2001:db8::5", "2001:db9::", "host.example.com"]
    found = verdicts(describe_addresses, clients, always_robots=("10.0.0.0/16", "2001:db8::/32"), staff=("10.0.0.7",))
    robot, unknown = Verdict.ROBOT_LISTED, Verdict.BROWSER
    assert found == [robot, robot, unknown, Verdict.STAFF, robot, unknown, unknown]


def test_an_address_has_one_key_for_each_site():
    spellings = pl.Series(["2001:DB8:0:0:0:0:0:1", "2001:db8::1", "::ffff:192.0.2.1", "192.0.2.1"])
    keys, others = (describe_addresses(spellings, CleaningSettings(visitor_key=key))["key"] for key in (b"a", b"b"))
    assert keys[0] == keys[1] != keys[2] == keys[3]
    assert not set(keys) & set(others)
