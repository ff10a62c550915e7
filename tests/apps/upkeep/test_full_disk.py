import errno

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.files.uploadhandler import MemoryFileUploadHandler
from django.urls import reverse

from tests.logs import log_of


@pytest.mark.parametrize(("number", "status"), [(errno.ENOSPC, 507), (errno.EIO, 500)])
def test_a_browser_is_told_when_the_disk_is_full(site, owner_client, monkeypatch, number, status):
    def write(*arguments):
        raise OSError(number, "cannot write")

    monkeypatch.setattr(MemoryFileUploadHandler, "receive_data_chunk", write)
    owner_client.raise_request_exception = False
    form = {"files": SimpleUploadedFile("a.log", log_of([["/a"]]))}
    answer = owner_client.post(reverse("logs:upload", args=[site.slug]), form)
    assert (answer.status_code, "disk is full" in answer.text) == (status, status == 507)
