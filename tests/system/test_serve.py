import os
import signal
import subprocess
import time
from urllib.request import urlopen

import pytest

from tests.instance import Instance, call_api, wait_for
from tests.logs import log_of

pytestmark = pytest.mark.system


def descendants(pid):
    children = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True, text=True).stdout.split()
    return [each for child in children for each in (child, *descendants(child))]


def living(pids):
    states = subprocess.run(["ps", "-o", "stat=", "-p", ",".join(pids)], capture_output=True, text=True).stdout.split()
    return [state for state in states if not state.startswith("Z")]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_beat_fires_a_scheduled_run_and_stopping_stops_everything(tmp_path, stop):
    (tmp_path / "access.log").write_bytes(log_of([["/a", "/b"]] * 5))
    with Instance(tmp_path, WEBLOGMINE_LEASE_SECONDS="3") as instance:
        token = instance.add_site("site")
        instance.run("ingest", "site", "access.log")
        server = instance.start("serve", "--port", "0")
        address = instance.address()
        assert "one-time link" in instance.output()
        assert "/sites/site/" not in urlopen(f"{address}/sites/site/").url.partition("?")[0]
        assert call_api(address, token, "runs")["items"] == []

        soon = time.strftime("%H:%M:%S", time.gmtime(time.time() + 3))
        instance.python(f"Site.objects.update(schedule_time={soon!r})")

        def published():
            return [run for run in call_api(address, token, "runs")["items"] if run["finished"]]

        assert [run["trigger"] for run in wait_for(published, pause=0.5)] == ["schedule"]

        family = descendants(server.pid)
        assert len(living(family)) >= 3
        os.killpg(server.pid, stop)
        server.wait(20)
        wait_for(lambda: not living(family), seconds=10)
        assert "Traceback" not in instance.output()
