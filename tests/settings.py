import atexit
import os
import shutil
import tempfile

os.environ["WEBLOGMINE_DATA_DIR"] = tempfile.mkdtemp(prefix="weblogmine-tests-")
atexit.register(shutil.rmtree, os.environ["WEBLOGMINE_DATA_DIR"], ignore_errors=True)

from weblogmine.settings import *  # noqa: E402, F403
from weblogmine.settings import DATA_DIR, DATABASES  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # In a file, so that the threads of a command can share it.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}

SEND_JOBS = False
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True
