"""`report`: serving the page to this machine's browser, and to nothing else."""

import contextlib
import hashlib
import hmac
import json
import secrets
import socket
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from childes_aligned.builder.hf.fetching import open_release
from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.curation.audit.storage import AUDIT_FILE
from childes_aligned.curation.report.addresses import KnownAddresses
from childes_aligned.curation.report.content import Content
from childes_aligned.curation.report.routes import Answer, Body, answer_to_get, answer_to_post
from childes_aligned.curation.report.shared_file import ConflictError
from childes_aligned.metadata.errors import ChildesAlignedError, DefectError, UsageError
from childes_aligned.metadata.ranges import Range
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.storage.paths import StrPath, user_path

_MAX_REQUEST_BYTES = 16 << 20  # an edit comes with a hash of each line of its transcript
_STOP_CHECK_S = 0.05
# The waveform library styles its own elements, and each span is played from samples that the page already holds.
_POLICY = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; media-src blob:; frame-ancestors 'none'"


class Report(ThreadingHTTPServer):
    """A running server. Its address holds a secret, so other users and other sites cannot fetch the audio."""

    daemon_threads = True
    request_queue_size = socket.SOMAXCONN  # a browser asks for all the page's modules at once

    def __init__(self, content: Content, port: int, addresses: KnownAddresses) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.content = content
        self.secret = addresses.secret_of(self.server_port)
        self.url = f"http://127.0.0.1:{self.server_port}/{self.secret}/"
        self._thread = threading.Thread(target=self.serve_forever, args=[_STOP_CHECK_S], daemon=True)
        self._thread.start()
        self._preparing = threading.Thread(target=content.snapshot.open_first_media)
        self._preparing.start()

    def wait(self) -> None:
        self._thread.join()

    def proof(self, challenge: str) -> str:
        """A tab that has lost its server asks for this before it sends the secret to whatever has the port now."""
        return hmac.new(self.secret.encode(), challenge.encode(), hashlib.sha256).hexdigest()

    def __exit__(self, *error: object) -> None:
        self.shutdown()
        self.server_close()
        self._preparing.join()


def report(
    release: StrPath | Release,
    media_root: StrPath,
    *,
    edits: StrPath = "edits.json",
    port: int = 0,
    revision: str | None = None,
) -> Report:
    """Start serving the page at the result's `url`. Use it in a `with` block, which stops it."""
    Range(0, 65_535).check("port", port, whole=True)
    opened = open_release(release, revision)
    edits_path = user_path(edits).absolute()
    is_from_hub = not isinstance(release, Release) and opened.folder != user_path(release)
    audits_path = (edits_path.parent if is_from_hub else opened.folder.absolute()) / AUDIT_FILE
    content = Content(opened, MediaRoot(media_root), edits_path, audits_path)
    addresses = KnownAddresses(edits_path)
    if port == 0:
        for known_port in addresses.ports():
            with contextlib.suppress(OSError):  # something else has the port
                return Report(content, known_port, addresses)
    try:
        return Report(content, port, addresses)
    except OSError as error:
        raise UsageError(f"Port {port} cannot be used: {error.strerror}. Choose another, or 0 for any.") from error


class _Handler(BaseHTTPRequestHandler):
    server: Report

    def do_GET(self) -> None:
        try:
            status, answer = HTTPStatus.OK, self._answer()
        except _WrongSecretError:
            status, answer = HTTPStatus.NOT_FOUND, Answer.text("Use the address that the command printed.")
        except ConflictError as error:
            status, answer = HTTPStatus.CONFLICT, Answer.json({"message": str(error), "present": error.present})
        except UsageError as error:
            status, answer = HTTPStatus.BAD_REQUEST, Answer.text(error)
        except (ChildesAlignedError, OSError) as error:  # the same request may work once a file is mended
            status, answer = HTTPStatus.SERVICE_UNAVAILABLE, Answer.text(error)
        except Exception as error:
            status, answer = HTTPStatus.INTERNAL_SERVER_ERROR, Answer.text(DefectError.of(error))
        with contextlib.suppress(ConnectionError):  # the listener has moved on to another line
            self._send(status, answer)

    do_POST = do_GET

    def _answer(self) -> Answer:
        address = urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        secret, _, name = address.path[1:].partition("/")
        if address.path == "/proof":
            return Answer.text(self.server.proof(query.get("challenge", "")))
        if not secrets.compare_digest(secret.encode(), self.server.secret.encode()):
            raise _WrongSecretError
        if address.path == f"/{secret}":
            raise UsageError("The address must end with a slash, as the command printed it.")
        if self.command == "POST":
            return answer_to_post(self.server.content, name, self._body())
        return answer_to_get(self.server.content, name, query)

    def _body(self) -> Body:
        try:
            length = int(self.headers.get("Content-Length", ""))
            if not 0 <= length <= _MAX_REQUEST_BYTES:
                raise ValueError(f"it is over the limit of {_MAX_REQUEST_BYTES >> 20} MiB")
            return Body(json.loads(self.rfile.read(length)))
        except (ValueError, TypeError, RecursionError) as error:
            raise UsageError(f"The request cannot be read: {error}.") from None

    def _send(self, status: HTTPStatus, answer: Answer) -> None:
        self.send_response(status)
        self.send_header("Content-Type", answer.media_type)
        self.send_header("Content-Length", str(len(answer.body)))
        self.send_header("Content-Security-Policy", _POLICY)
        self.send_header("X-Content-Type-Options", "nosniff")
        self.send_header("Referrer-Policy", "no-referrer")
        self.send_header("Cache-Control", "no-store")  # children's voices stay out of the browser's cache
        self.end_headers()
        self.wfile.write(answer.body)

    def log_message(self, format: str, *args: object) -> None:
        """Requests are not news."""


class _WrongSecretError(Exception):
    """A request that does not come from the page."""
