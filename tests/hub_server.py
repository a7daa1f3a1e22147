"""As much of the Hub's HTTP interface as the real clients need, on the loopback address."""

import base64
import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

LARGE = (".arrow", ".parquet")


@dataclass
class Repo:
    private: bool = True
    gated: object = False
    commits: dict = field(default_factory=dict)  # sha: (message, {path: sha256})
    tags: dict = field(default_factory=dict)
    head: str = ""

    def commit(self, message, files):
        self.head = hashlib.sha1(f"{self.head}{id(self)}{files}".encode()).hexdigest()
        self.commits[self.head] = (message, files)

    def resolve(self, revision):
        sha = self.head if revision in (None, "main") else self.tags.get(revision, revision)
        return sha, self.commits[sha][1]


class Hub(ThreadingHTTPServer):
    """`hook(method, path)` runs before each request. It may return a status, or "drop" to answer too late."""

    daemon_threads = True

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder, self.url = folder, f"http://127.0.0.1:{self.server_port}"
        self.repos, self.requests, self.uploads, self.hook = {}, [], [], lambda method, path: None
        self.lock = threading.RLock()
        folder.mkdir(parents=True, exist_ok=True)
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()

    def handle_error(self, request, address):
        """A client that was killed is part of some tests."""

    @property
    def environment(self):
        return {
            "HF_ENDPOINT": self.url,
            "HF_HUB_DISABLE_XET": "1",
            "HF_UPDATE_DOWNLOAD_COUNTS": "0",
            "HF_TOKEN": "hf_test",
        }

    def store(self, data):
        (self.folder / (oid := hashlib.sha256(data).hexdigest())).write_bytes(data)
        return oid

    def create(self, name, private=True):
        self.repos[name] = Repo(private)
        self.repos[name].commit("initial commit", {".gitattributes": self.store(b"")})
        return self.repos[name]

    def add_file(self, name, path, data):
        repo = self.repos[name]
        repo.commit("by hand", {**repo.resolve(None)[1], path: self.store(data)})

    def files(self, name, revision=None):
        return {path: (self.folder / oid).read_bytes() for path, oid in self.repos[name].resolve(revision)[1].items()}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def handle_any(self):
        hub, address = self.server, urlsplit(self.path)
        body = self.rfile.read(length := int(self.headers.get("Content-Length", 0)))
        if len(body) < length:
            return
        hub.requests.append((self.command, address.path))
        fault = hub.hook(self.command, address.path)
        with hub.lock:
            answer = (
                (fault, {"error": "injected"})
                if isinstance(fault, int)
                else self.route(unquote(address.path), address.query, body)
            )
        if fault == "drop":
            self.close_connection = True
            return
        status, content, headers = (*answer, {})[:3]
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), "Content-Type": "application/json", **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    do_GET = do_HEAD = do_POST = do_PUT = handle_any

    def route(self, path, query, body):
        hub = self.server
        if path == "/api/whoami-v2":
            return 200, {"type": "user", "name": "tester", "orgs": [{"type": "org", "name": "lab"}]}
        if path == "/api/validate-yaml":
            return 200, {"errors": [], "warnings": []}
        if path == "/api/repos/create":
            asked = json.loads(body)
            name = f"{asked['organization']}/{asked['name']}"
            exists = name in hub.repos
            if not exists:
                hub.create(name, asked.get("private") is True or asked.get("visibility") == "private")
            return 409 if exists else 200, {"url": f"{hub.url}/datasets/{name}", "error": "exists" * exists}
        if path.startswith("/lfs/"):
            hub.uploads.append(hub.store(body))
            return 200, {}
        match = re.fullmatch(r"(?:/api)?/datasets/([^/]+/[^/]+?)(?:\.git)?(?:/([^/]+)(?:/([^/]+)(?:/(.*))?)?)?", path)
        if not match or match[1] not in hub.repos:
            return 404, {"error": "not found"}, {"X-Error-Code": "RepoNotFound"}
        name, action, revision, rest = match.groups()
        try:
            sha, files = hub.repos[name].resolve(None if action == "info" else revision)
        except KeyError:
            return 404, {"error": "not found"}, {"X-Error-Code": "RevisionNotFound"}
        self.name, self.repo, self.sha, self.files, self.rest, self.query = (
            name,
            hub.repos[name],
            sha,
            files,
            rest,
            query,
        )
        return getattr(self, f"on_{(action or 'revision').replace('-', '_')}")(body)

    def on_revision(self, body):
        siblings = [{"rfilename": path} for path in self.files]
        return 200, {
            "id": self.name,
            "sha": self.sha,
            "private": self.repo.private,
            "gated": self.repo.gated,
            "siblings": siblings,
        }

    def on_settings(self, body):
        asked = json.loads(body)
        self.repo.gated = asked.get("gated", self.repo.gated)
        self.repo.private = (
            asked["visibility"] == "private" if "visibility" in asked else asked.get("private", self.repo.private)
        )
        return 200, {}

    def on_refs(self, body):
        tags = [{"name": tag, "ref": f"refs/tags/{tag}", "targetCommit": sha} for tag, sha in self.repo.tags.items()]
        return 200, {
            "branches": [{"name": "main", "ref": "refs/heads/main", "targetCommit": self.sha}],
            "tags": tags,
            "converts": [],
        }

    def on_tag(self, body):
        tag = json.loads(body)["tag"]
        if tag in self.repo.tags:
            return 409, {"error": "the tag exists"}
        self.repo.tags[tag] = self.sha
        return 200, {}

    def on_preupload(self, body):
        modes = [
            {
                "path": file["path"],
                "uploadMode": "lfs" if file["path"].endswith(LARGE) else "regular",
                "shouldIgnore": False,
            }
            for file in json.loads(body)["files"]
        ]
        return 200, {"files": modes}

    def on_info(self, body):
        objects = json.loads(body)["objects"]
        for item in objects:
            if not (self.server.folder / item["oid"]).exists():
                item["actions"] = {"upload": {"href": f"{self.server.url}/lfs/{item['oid']}"}}
        return 200, {"transfer": "basic", "objects": objects}

    def on_commit(self, body):
        header, *operations = map(json.loads, body.splitlines())
        if header["value"].get("parentCommit", self.sha) != self.sha:
            return 412, {"error": "A commit has happened since. Please refresh and try again."}
        files = dict(self.files)
        for operation in operations:
            value = operation["value"]
            if operation["key"] == "deletedFile":
                del files[value["path"]]
            else:
                files[value["path"]] = value.get("oid") or self.server.store(base64.b64decode(value["content"]))
                assert (self.server.folder / files[value["path"]]).exists()
        self.repo.commit(f"{header['value']['summary']}\n{header['value'].get('description')}", files)
        return 200, {
            "commitUrl": f"{self.server.url}/datasets/{self.name}/commit/{self.repo.head}",
            "commitOid": self.repo.head,
        }

    def entries(self):
        folders = {path[: slash.start()] for path in self.files for slash in re.finditer("/", path)}
        found = [{"type": "directory", "path": path, "oid": "0" * 40} for path in sorted(folders)]
        sizes = {path: (self.server.folder / oid).stat().st_size for path, oid in self.files.items()}
        return found + [
            {"type": "file", "path": path, "oid": oid[:40], "size": sizes[path]} for path, oid in self.files.items()
        ]

    def on_tree(self, body):
        prefix, recursive = f"{self.rest}/" if self.rest else "", "recursive=true" in self.query.lower()
        below = [entry for entry in self.entries() if entry["path"].startswith(prefix)]
        if not below:
            return 404, {"error": "not found"}, {"X-Error-Code": "EntryNotFound"}
        return 200, [entry for entry in below if recursive or "/" not in entry["path"][len(prefix) :]]

    def on_paths_info(self, body):
        return 200, [entry for entry in self.entries() if entry["path"] in parse_qs(body.decode()).get("paths", [])]

    def on_resolve(self, body):
        if self.rest not in self.files:
            return 404, {"error": "not found"}, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": self.sha}
        data = (self.server.folder / self.files[self.rest]).read_bytes()
        headers = {"X-Repo-Commit": self.sha, "ETag": f'"{self.files[self.rest]}"', "Accept-Ranges": "bytes"}
        if wanted := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", "")):
            first, last = int(wanted[1]), min(int(wanted[2] or len(data)), len(data) - 1)
            return 206, data[first : last + 1], {**headers, "Content-Range": f"bytes {first}-{last}/{len(data)}"}
        return 200, data, headers
