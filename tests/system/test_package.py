"""An installed copy does the main job far from the checkout."""

import os
import site
import subprocess
import sys
from pathlib import Path
from urllib.request import urlopen

import pytest

from tests.instance import Instance
from tests.logs import log_of
from weblogmine import SOURCE_ROOT

pytestmark = pytest.mark.system


def pip(*words):
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *map(str, words)], check=True)


def wheel(folder):
    pip("wheel", "--no-deps", "--wheel-dir", folder, SOURCE_ROOT)
    return next(folder.glob("*.whl"))


@pytest.mark.parametrize("source", [wheel, lambda _: f"git+{SOURCE_ROOT.as_uri()}"], ids=["wheel", "git"])
def test_installed_package(tmp_path, source):
    environment = tmp_path / "environment"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    pip("--python", environment / "bin/python", "install", "--no-deps", source(tmp_path))
    packages = next(environment.glob("lib/*/site-packages"))
    assert {path.name.partition("-")[0] for path in packages.iterdir()} == {"weblogmine"}
    # Borrows the dependencies. Nested .pth files are not followed, so the checkout stays out of reach.
    (packages / "dependencies.pth").write_text(os.linesep.join(site.getsitepackages()))

    (tmp_path / "access.log").write_bytes(log_of([["/a", "/b"]] * 5 + [["/c"]] * 5))
    with Instance(tmp_path, program=environment / "bin/weblogmine") as instance:
        assert Path(instance.python("import apps; print(apps.__file__)")).is_relative_to(packages)
        instance.run("ingest", "site", "access.log")
        instance.run("mine", "site")
        assert [(rule["count"], rule["lift"]) for rule in instance.export("site", "rules")] == [(5, 2), (5, 2)]
        instance.start("web", "--port", "0")
        assert b"weblogmine" in urlopen(instance.address()).read()
        for asset in ("css/base.css", "plotly/plotly.min.js"):
            assert urlopen(f"{instance.address()}/static/{asset}").status == 200
