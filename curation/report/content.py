"""The release that the page shows, which may be made again while the page is open."""

import threading
from pathlib import Path
from typing import Any

from childes_aligned.builder.media.finding import MediaRoot
from childes_aligned.curation.report.snapshot import Snapshot
from childes_aligned.metadata.errors import ReleaseError
from childes_aligned.metadata.release.reading import Release
from childes_aligned.metadata.release.schema import INFO
from childes_aligned.metadata.storage.digests import file_state


class Content:
    def __init__(self, release: Release, root: MediaRoot, edits: Path, audits: Path) -> None:
        self._folder = release.folder.absolute()
        self._root = root
        self._edits = edits
        self._audits = audits
        self._loading = threading.Lock()
        self._release_state = file_state(release.path_of(INFO))
        self.snapshot = Snapshot(release, root, edits, audits)

    def overview(self) -> dict[str, Any]:
        return self.snapshot.overview

    def states(self) -> dict[str, str | None]:
        """A key for each thing that can change under the page. The page asks for them every few seconds."""
        problem = None
        try:
            self._follow_release()
        except (ReleaseError, FileNotFoundError) as error:
            problem = f"{error} The page still shows the release as it was, and edits are still saved."
        return {
            "release": self._release_state,
            "edits": self.snapshot.edits.file.state,
            "audit": self.snapshot.audit.file.state,
            "problem": problem,
        }

    def list_media_again(self) -> None:
        self._root = MediaRoot(self._root.root)
        self.snapshot.sounds.root = self._root

    def _follow_release(self) -> None:
        with self._loading:
            release = Release(self._folder)
            state = file_state(release.path_of(INFO))
            if state != self._release_state:
                self._root = MediaRoot(self._root.root)
                self.snapshot = Snapshot(release, self._root, self._edits, self._audits)
                self._release_state = state
