"""A generated log, to try the product on an empty site."""

from io import BytesIO

from apps.logs.services import SAMPLE_NAME, add_file
from apps.sites.models import Site
from weblogmine.engine.errors import InputError


def add_sample(site: Site) -> None:
    from weblogmine.engine.simulate.sample import sample_log

    if site.files.exists():
        raise InputError("The sample would mix with this site's own files. Try it on a new site.")
    add_file(site, name=SAMPLE_NAME, stream=BytesIO(sample_log()))
