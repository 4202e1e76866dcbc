import hashlib
import http.server
import sys
import threading

import pytest
from support import ROOT, run

from report.errors import UserError
from report.paths import SAMPLES
from report.reading.datasets import Remote, fetch

CONTENT = b"player,made,n\na,1,2\n"
CHECKSUM = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("SHRINKAGE_DATA_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.requests += 1
            self.send_response(200 if self.path == "/data.csv" else 404)
            self.end_headers()
            self.wfile.write(CONTENT)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.requests, running.url = 0, f"http://127.0.0.1:{running.server_port}/"
        threading.Thread(target=running.serve_forever, args=[0.01]).start()
        yield running
        running.shutdown()


def test_downloads_once(server):
    remote = Remote(server.url + "data.csv", CHECKSUM)
    assert fetch(remote).read_bytes() == fetch(remote).read_bytes() == CONTENT
    assert server.requests == 1


@pytest.mark.parametrize(
    ("name", "checksum", "message"),
    [("data.csv", "0" * 64, "wrong SHA-256"), ("gone.csv", CHECKSUM, "save that file as")],
)
def test_a_bad_download_leaves_nothing(server, tmp_path, name, checksum, message):
    with pytest.raises(UserError, match=message):
        fetch(Remote(server.url + name, checksum))
    assert list((tmp_path / "cache").glob("*")) == []


def test_a_different_file_in_the_cache_is_neither_used_nor_replaced(server):
    remote = Remote(server.url + "data.csv", CHECKSUM)
    fetch(remote).write_text("mine")
    with pytest.raises(UserError, match="SHA-256 differs"):
        fetch(remote)
    assert remote.path.read_text() == "mine"


def test_the_samples_come_from_their_seeds(tmp_path):
    run([sys.executable, ROOT / "scripts" / "make_samples.py", tmp_path], tmp_path)
    made = {path.name: path.read_text() for path in tmp_path.glob("*.csv")}
    assert made == {path.name: path.read_text() for path in SAMPLES.glob("simulated-*.csv")}
