"""`report`: serving the page to this machine's browser, and to nothing else."""

import json
import secrets
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from childes_aligned.builder.hf.fetching import open_release
from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.curation.report.content import Content
from childes_aligned.metadata.errors import ChildesAlignedError, DefectError, UsageError
from childes_aligned.metadata.ranges import Range
from childes_aligned.metadata.records import Span
from childes_aligned.metadata.storage.paths import StrPath, user_path

_FILES = {
    "": ("page.html", "text/html"),
    "page.js": ("page.js", "text/javascript"),
    "page.css": ("page.css", "text/css"),
}
_MAX_EDIT_BYTES = 1 << 17


class Report(ThreadingHTTPServer):
    """A running server. Its address holds a secret, so other users and other sites cannot fetch the audio."""

    daemon_threads = True

    def __init__(self, content: Content, port: int) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.content, self.secret, self.saving = content, secrets.token_urlsafe(16), threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}/{self.secret}/"
        self._thread = threading.Thread(target=self.serve_forever, daemon=True)
        self._thread.start()

    def wait(self) -> None:
        self._thread.join()

    def __exit__(self, *error: object) -> None:
        self.shutdown()
        self.server_close()


def report(
    release: StrPath, media_root: StrPath, *, edits: StrPath = "edits.json", port: int = 0, revision: str | None = None
) -> Report:
    """Start serving the page at the result's `url`. Use it in a `with` block, which stops it."""
    Range(0, 65_535).check("port", port, whole=True)
    return Report(Content(open_release(release, revision), MediaRoot(media_root), user_path(edits).absolute()), port)


class _Handler(BaseHTTPRequestHandler):
    server: Report

    def do_GET(self) -> None:
        address = urlsplit(self.path)
        secret, _, name = address.path[1:].partition("/")
        try:
            if not secrets.compare_digest(secret.encode(), self.server.secret.encode()):
                self._send(404, b"Use the address that the command printed.", "text/plain")
            else:
                self._send(200, *self._answer(name, dict(parse_qsl(address.query))))
        except ConnectionError:
            pass  # the listener has moved on to another line
        except (ChildesAlignedError, OSError) as error:
            self._send(400, str(error).encode(), "text/plain")
        except Exception as error:
            self._send(500, str(DefectError.of(error)).encode(), "text/plain")

    do_POST = do_GET

    def _answer(self, name: str, query: dict[str, str]) -> tuple[bytes, str]:
        content = self.server.content
        value: object = None
        match self.command, name:
            case "POST", "edit":
                length = min(abs(int(self.headers["Content-Length"])), _MAX_EDIT_BYTES)
                with self.server.saving:
                    content.save(json.loads(self.rfile.read(length)))
            case "GET", "overview":
                value = content.overview()
            case "GET", "queue":
                value = content.queue(int(query["first"]), query.get("id", ""))
            case "GET", "recording":
                value = content.recording(query["id"])
            case "GET", "audio":
                return content.audio(query["id"], Span(int(query["start"]), int(query["end"]))), "audio/wav"
            case "GET", _ if name in _FILES:
                return Path(__file__).with_name(_FILES[name][0]).read_bytes(), f"{_FILES[name][1]}; charset=utf-8"
            case _:
                raise UsageError("There is no such page.")
        return json.dumps(value).encode(), "application/json"

    def _send(self, status: int, body: bytes, kind: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Content-Security-Policy", "default-src 'self'; img-src data:")
        self.send_header("X-Content-Type-Options", "nosniff")
        self.send_header("Cache-Control", "no-store")  # children's voices stay out of the browser's cache
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Requests are not news."""
