"""The requests that a push makes to the Hub, and the state that it reads there."""

import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi
from huggingface_hub.errors import RepositoryNotFoundError

from childes_aligned.builder.hf.fetching import fetch_from_hub
from childes_aligned.metadata.errors import PROGRAMMING_ERRORS, ChildesAlignedError, HubError
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.release.schema import FILES

MANIFEST = "published.json"  # which files are ours, so that no others are ever replaced or deleted


class Manifest(NamedTuple):
    tag: str
    key: str  # of all that the push sent
    audio_in_history: bool
    files: list[str]


class State(NamedTuple):
    head: str
    private: bool
    gated: object
    files: set[str]

    @property
    def is_closed(self) -> bool:
        return self.private or self.gated == "manual"


class Repository:
    def __init__(self, name: str, token: str | None) -> None:
        self.name = name
        self._token = token
        self._api = HfApi(token=token)

    @contextmanager
    def _asking(self, what: str) -> Iterator[None]:
        try:
            yield
        except (ChildesAlignedError, *PROGRAMMING_ERRORS):
            raise
        except Exception as error:  # the client's HTTP library has changed between its versions, and so have its errors
            status = getattr(getattr(error, "response", None), "status_code", None)
            advice = {
                401: "Log in with `hf auth login`, with a token that may write there.",
                403: "Your token may not write there.",
                412: "Someone else pushed meanwhile, and nothing of this push was applied. Look at theirs first.",
            }.get(status or 0, "Run the same command again to finish.")
            raise HubError(f"{self.name}: could not {what}: {error}\n{advice}") from error

    def state(self) -> State | None:
        with self._asking("read the repository"):
            try:
                info = self._api.dataset_info(self.name)
            except RepositoryNotFoundError:
                return None
            files = set(self._api.list_repo_files(self.name, repo_type="dataset", revision=info.sha))
            return State(str(info.sha), info.private is True, info.gated, files)

    def insiders(self) -> str:
        """Who can read the repository even if it is private or gated."""
        owner = self.name.partition("/")[0]
        try:
            with self._asking("ask who you are"):
                user = str(self._api.whoami()["name"])
        except HubError:  # a dry run needs no account
            return f"{owner} or, if that is an organisation, every one of its members"
        return "you" if user.casefold() == owner.casefold() else f"every member of the organisation {owner}"

    def tags(self) -> set[str]:
        with self._asking("list the tags"):
            return {tag.name for tag in self._api.list_repo_refs(self.name, repo_type="dataset").tags}

    def manifest(self, revision: str) -> Manifest | None:
        with self._asking(f"read {MANIFEST}"):
            # By commit: for a name, the client answers from its cache when the server is in trouble.
            commit = self._api.dataset_info(self.name, revision=revision).sha
            if MANIFEST not in self._api.list_repo_files(self.name, repo_type="dataset", revision=commit):
                return None
            path = self._api.hf_hub_download(self.name, MANIFEST, repo_type="dataset", revision=commit)
            stored = json.loads(Path(path).read_text(encoding="utf-8"))
            return Manifest(*(stored[name] for name in Manifest._fields))

    def release(self, revision: str) -> Release:
        with self._asking("fetch the last version"):
            return Release(fetch_from_hub(self.name, FILES, revision, self._token))

    def create(self) -> None:
        with self._asking("create the repository"):
            self._api.create_repo(self.name, repo_type="dataset", private=True)

    def gate(self, show: bool) -> None:
        """The gate is seen to be shut before the repository is shown."""
        with self._asking("gate the repository"):
            self._api.update_repo_settings(self.name, repo_type="dataset", gated="manual")
            if self._api.dataset_info(self.name).gated != "manual":
                raise HubError(f"{self.name}: the Hub did not turn on manual approval, so nothing was sent.")
            if show:
                self._api.update_repo_settings(self.name, repo_type="dataset", private=False)

    def upload(self, folder: Path, names: Sequence[str]) -> list[CommitOperationAdd]:
        """Send the large files that the Hub lacks. They belong to no version until the commit."""
        additions = [CommitOperationAdd(name, folder / name) for name in names]
        with self._asking("upload"):
            self._api.preupload_lfs_files(self.name, additions, repo_type="dataset")
        return additions

    def commit(
        self, additions: Sequence[CommitOperationAdd], stale: Collection[str], parent: str, title: str, text: str
    ) -> str:
        operations: list[CommitOperationAdd | CommitOperationDelete] = [
            *additions,
            *(CommitOperationDelete(name) for name in sorted(stale)),
        ]
        with self._asking("commit"):
            return self._api.create_commit(
                self.name,
                operations,
                repo_type="dataset",
                commit_message=title,
                commit_description=text,
                parent_commit=parent,
            ).oid

    def tag(self, tag: str, commit: str) -> None:
        with self._asking(f"tag the new version as {tag}"):
            self._api.create_tag(self.name, repo_type="dataset", tag=tag, revision=commit)
