"""Real nginx and Caddy log known visits on loopback, and the product gets those visits back."""

import os
import socket
import subprocess
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection

import pytest

from apps.logs import notices
from tests.instance import Instance, free_port, wait_for
from tests.logs import BROWSER
from tests.reading import read

pytestmark = pytest.mark.system

# Forwarded address and agent -> the pages asked for.
VISITS = {
    ("192.0.2.1", BROWSER): ["/", "/guide.html", "/prices.html"],
    ("2001:db8::7", BROWSER): ["/guide.html", "/caf%C3%A9.html"],
    ("192.0.2.3", BROWSER + ' Tab 8" \\'): ["/prices.html", "/missing.html", "/?utm_source=mail&a=b"],
    ("192.0.2.4", "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"): ["/", "/guide.html"],
}
SESSIONS = [["/", "/guide.html", "/prices.html"], ["/guide.html", "/café.html"], ["/prices.html", "/"]]

NGINX_FORMATS = {
    "main": """log_format main '$remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent '
        '"$http_referer" "$http_user_agent" "$http_x_forwarded_for"';""",
    "json": """log_format json escape=json '{"time":"$time_iso8601","remote_addr":"$remote_addr","request":"$request",'
        '"status":$status,"referer":"$http_referer","agent":"$http_user_agent","xff":"$http_x_forwarded_for"}';""",
    "own": """log_format own '$msec|$status|$http_x_forwarded_for|$request_method $scheme://$host$request_uri|'
        '$http_referer|$http_user_agent';""",
}


@pytest.fixture
def site(tmp_path):
    root = tmp_path / "site"
    root.mkdir()
    for name in ("index.html", "guide.html", "prices.html", "café.html", "site.css"):
        (root / name).write_text(name)
    return root


@contextmanager
def serving(words, port, folder):
    def listening():
        assert server.poll() is None, (folder / "server.out").read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    home = dict.fromkeys(["HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"], str(folder))
    with (folder / "server.out").open("w") as output:
        server = subprocess.Popen(words, cwd=folder, env=os.environ | home, stdout=output, stderr=output)
    try:
        wait_for(listening, seconds=30)
        yield
    finally:
        server.terminate()
        server.wait()


def browse(port):
    for step in range(3):
        for (address, agent), pages in VISITS.items():
            if step < len(pages):
                headers = {"Host": "example.com", "User-Agent": agent, "X-Forwarded-For": f"10.1.1.1, {address}"}
                get(port, pages[step], headers | ({"Referer": f"http://example.com{pages[step - 1]}"} if step else {}))
                get(port, "/site.css", headers | {"Referer": f"http://example.com{pages[step]}"})
        # Logs give the time to the second.
        time.sleep(1.05)


def get(port, target, headers):
    with closing(HTTPConnection("127.0.0.1", port, timeout=10)) as connection:
        connection.request("GET", target, headers=headers)
        connection.getresponse().read()


def sessions(instance, name, log):
    instance.run("ingest", name, log)
    return sorted(session["pages"] for session in instance.export(name, "sessions"))


def advised(mends, folder, name):
    """What a notice tells an admin to put into nginx, writing to a log in this folder."""
    return dict(mends[""])["nginx"].replace("/var/log/nginx/access", f"{folder}/{name}")


def test_nginx(tmp_path, site):
    port = free_port()
    temporary = [f"{kind}_temp_path {tmp_path}/temp;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")]
    logs = [f"{directive}\naccess_log {tmp_path}/{name}.log {name};" for name, directive in NGINX_FORMATS.items()]
    logs += [advised(notices._FORWARDED, tmp_path, "proxied"), advised(notices._HEADERS, tmp_path, "headers")]
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {tmp_path}/nginx.pid; events {{}}\n"
        f"http {{ {' '.join(temporary + logs)} server {{ listen 127.0.0.1:{port}; root {site}; }} }}"
    )
    # Errors go to the same file as requests, as they do in a container.
    with serving(["nginx", "-c", tmp_path / "nginx.conf", "-e", tmp_path / "main.log"], port, tmp_path):
        browse(port)
    with Instance(tmp_path) as instance:
        assert sessions(instance, "main", "main.log") == sorted(SESSIONS)
        assert sessions(instance, "json", "json.log") == sorted(SESSIONS)
        assert sessions(instance, "proxied", "proxied.log") == sorted(SESSIONS)
        instance.add_site("own", server_format=NGINX_FORMATS["own"])
        assert sessions(instance, "own", "own.log") == sorted(SESSIONS)
    logged = {(row["referrer"], row["agent"]) for row in read((tmp_path / "headers.log").read_bytes()).rows}
    assert ("http://example.com/guide.html", BROWSER) in logged


@pytest.mark.parametrize("encoder", ["json", "console"])
def test_caddy(tmp_path, site, encoder):
    port = free_port()
    (tmp_path / "Caddyfile").write_text(
        f"{{\nadmin off\nauto_https off\n}}\n:{port} {{\nbind 127.0.0.1\nroot * {site}\nfile_server\n"
        f"log {{\noutput stderr\nformat {encoder}\n}}\n}}\n"
    )
    with serving(["caddy", "run", "--config", "Caddyfile"], port, tmp_path):
        browse(port)
    with Instance(tmp_path) as instance:
        assert sessions(instance, "caddy", "server.out") == sorted(SESSIONS)
