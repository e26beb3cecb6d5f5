"""Fetching public files from a local HTTP server and from a mirror."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from cosmotension.data.download import DownloadError, fetch_public_file
from cosmotension.data.public_file import PublicFile

CONTENT = b"1 2 3\n" * 100
SHA256 = f"sha256:{hashlib.sha256(CONTENT).hexdigest()}"


class FileServer(HTTPServer):
    """Serves /good, /corrupt, /truncated, /missing, and /flaky, which fails once.

    Like LBL's server, it requires a browser's User-Agent.
    """

    def __init__(self):
        requested_paths = self.requested_paths = []

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                requested_paths.append(self.path)
                if self.path == "/flaky" and requested_paths.count("/flaky") == 1:
                    return self.send_error(503)
                if self.path == "/missing" or "Mozilla" not in self.headers["User-Agent"]:
                    return self.send_error(404)
                self.send_response(200)
                self.send_header("Content-Length", str(len(CONTENT)))
                self.end_headers()
                bodies = {"/corrupt": CONTENT[::-1], "/truncated": CONTENT[:50]}
                return self.wfile.write(bodies.get(self.path, CONTENT))

            def log_message(self, *arguments):
                pass

        super().__init__(("127.0.0.1", 0), Handler)

    def create_public_file(self, *paths):
        urls = tuple(f"http://127.0.0.1:{self.server_port}{path}" for path in paths)
        return PublicFile("set/table.txt", len(CONTENT), SHA256, urls)


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("pooch.core.time.sleep", lambda seconds: None)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with FileServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("paths", [["/good"], ["/flaky"], ["/missing", "/corrupt", "/good"]])
def test_a_download_retries_and_falls_back_to_later_urls(server, tmp_path, paths):
    fetch_public_file(server.create_public_file(*paths), tmp_path / "table.txt", None)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [CONTENT]


@pytest.mark.parametrize("path", ["/missing", "/corrupt", "/truncated"])
def test_a_failure_names_the_file_url_and_mirror_and_leaves_no_file(server, tmp_path, path):
    with pytest.raises(DownloadError, match=rf"(?s)set/table.txt.*127.0.0.1:\d+{path}.*`mirror`"):
        fetch_public_file(server.create_public_file(path), tmp_path / "table.txt", None)
    assert not list(tmp_path.iterdir())


def test_the_mirror_is_searched_first_and_by_checksum(server, tmp_path):
    (tmp_path / "mirror/deep").mkdir(parents=True)
    (tmp_path / "mirror/table.txt").write_bytes(CONTENT[::-1])
    (tmp_path / "mirror/deep/renamed.dat").write_bytes(CONTENT)
    fetch_public_file(
        server.create_public_file("/good"), tmp_path / "table.txt", str(tmp_path / "mirror")
    )
    assert (tmp_path / "table.txt").read_bytes() == CONTENT
    assert server.requested_paths == []


def test_a_download_has_the_default_file_mode(server, tmp_path):
    fetch_public_file(server.create_public_file("/good"), tmp_path / "table.txt", None)
    (tmp_path / "reference").touch()
    assert (tmp_path / "table.txt").stat().st_mode == (tmp_path / "reference").stat().st_mode
