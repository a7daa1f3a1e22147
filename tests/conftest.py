import os
import shutil
import warnings

import huggingface_hub
import huggingface_hub.file_download
import pytest
from hypothesis import settings

os.environ.setdefault("TQDM_DISABLE", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")

from childes_aligned import ChildesAlignedWarning, curate, import_release
from childes_aligned.curation.demo import SAMPLE
from tests.hub_server import Hub
from tests.making import SHARED, corpus, rough_streams

settings.register_profile("quick", derandomize=True, max_examples=150, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def own_caches(tmp_path_factory, monkeypatch):
    import datasets

    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("CHILDES_ALIGNED_CACHE", str(folder))
    monkeypatch.setenv("HF_DATASETS_CACHE", str(folder / "datasets"))
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", folder / "datasets")
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    monkeypatch.setenv("HF_UPDATE_DOWNLOAD_COUNTS", "0")


@pytest.fixture
def shared():
    if not SHARED.exists():
        pytest.skip("the evaluation data are not beside the checkout")
    return SHARED


@pytest.fixture(scope="session")
def made_once(tmp_path_factory):
    folder = corpus(tmp_path_factory.mktemp("corpus"))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ChildesAlignedWarning)
        import_release(
            folder / "transcripts", folder / "release", media_root=folder / "media", configs=["general", "asr"]
        )
    return folder


@pytest.fixture
def made(made_once, tmp_path):
    """Six children's `transcripts`, `media` in every format, and their `release`, free to be changed."""
    return shutil.copytree(made_once, tmp_path / "made")


@pytest.fixture
def sample(tmp_path):
    return shutil.copytree(SAMPLE, tmp_path / "sample")


@pytest.fixture
def hub(tmp_path, monkeypatch):
    server, constants = Hub(tmp_path / "hub"), huggingface_hub.constants
    for name, value in {**server.environment, "HF_HOME": str(tmp_path / "home")}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(constants, "ENDPOINT", server.url)
    template = server.url + "/{repo_id}/resolve/{revision}/{filename}"
    for module in (constants, huggingface_hub.file_download):  # version 0 of the client keeps a copy in the second
        monkeypatch.setattr(module, "HUGGINGFACE_CO_URL_TEMPLATE", template, raising=False)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "home" / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", True)
    monkeypatch.setattr(huggingface_hub.hf_api.api, "endpoint", server.url)
    monkeypatch.setattr("huggingface_hub.utils._http.time.sleep", lambda seconds: None)
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture(scope="session")
def curated_once(tmp_path_factory):
    folder = shutil.copytree(SAMPLE, tmp_path_factory.mktemp("curated") / "sample")
    streams = rough_streams(folder / "streams", ["one"])
    curate(folder / "transcripts", folder / "media", folder / "curated", streams=streams, jobs=1)
    return folder


@pytest.fixture
def with_word_times(curated_once, tmp_path):
    """The sample with its `streams`, and the release `curated`, which has word times."""
    return shutil.copytree(curated_once, tmp_path / "timed")
