"""`childes-aligned verify`."""

import childes_aligned as api
from childes_aligned.cli.options import MediaFolder, Revision


def verify_command(
    clips: str,
    /,
    *,
    media_root: MediaFolder,
    config: str = "general",
    sample: int = 200,
    seed: int = 0,
    revision: Revision = None,
) -> int:
    """Compare a sample of built clips with fresh cuts from your media.

    Args:
        clips: What rebuild wrote as Arrow, or a Hub repository with audio.
        config: The config from which clips are drawn.
        sample: The number of clips.
        seed: It decides which clips are drawn.
    """
    verification = api.verify(clips, media_root, config=config, sample=sample, seed=seed, revision=revision)
    print(verification)
    return 0 if verification.passed else 1
