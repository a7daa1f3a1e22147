"""The optional dependencies, and what to tell a user who lacks them."""

from collections.abc import Iterable
from importlib.util import find_spec

from childes_aligned.metadata.errors import ModelError

_TRANSFORMERS = ("torch", "transformers", "librosa", "onnxruntime")
# Each extra of pyproject.toml, with the modules that show that it is installed.
EXTRAS = {
    "curation": _TRANSFORMERS,
    "training": (*_TRANSFORMERS, "accelerate", "torchdata"),
    "granite": (*_TRANSFORMERS, "torchaudio"),
    "nemo": ("nemo", "onnxruntime"),
    "whisperx": ("whisperx",),
    "phones": ("pocketsphinx",),
    "ray": ("ray",),
}
_WHISPERX_APART = (
    'WhisperX needs an environment of its own, because it pins older libraries. There, run pip install ".[whisperx]" '
    "and then childes-aligned transcribe --model whisperx --streams FOLDER. Then give that folder here with --streams."
)


def require_extras(purpose: str, extras: Iterable[str]) -> None:
    """Report everything that is missing at once, before any work starts."""
    wanted = set(extras)
    missing = {extra for extra in wanted if not all(map(find_spec, EXTRAS[extra]))}
    if not missing:
        return
    steps = []
    if "whisperx" in wanted and (len(wanted) > 1 or "whisperx" in missing):
        missing.discard("whisperx")
        steps.append(_WHISPERX_APART)
    if missing:
        steps.insert(0, f'In the checkout, run: pip install ".[{",".join(sorted(missing))}]".')
    raise ModelError(f"{purpose} needs more packages. {' '.join(steps)}")
