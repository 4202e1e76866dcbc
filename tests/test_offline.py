"""The suite's own guard against the network."""

import http.server
import sys
import threading

import pytest
from support import run

from report.paths import data_folder


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has one loopback address")
@pytest.mark.parametrize(("host", "is_reached"), [("127.0.0.1", True), ("127.0.0.2", False)])
def test_a_program_that_a_test_starts_reaches_only_localhost(host, is_reached):
    with http.server.HTTPServer((host, 0), http.server.SimpleHTTPRequestHandler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        fetch = f"import urllib.request as r; r.urlopen('http://{host}:{server.server_port}')"
        done = run([sys.executable, "-c", fetch], ".", check=False)
        server.shutdown()
    assert (done.status == 0) == is_reached, done.err


def test_real_data_is_out_of_sight_unless_a_test_asks_for_it():
    assert list(data_folder().iterdir()) == []
