"""`childes-aligned evaluate`."""

import childes_aligned as api
from childes_aligned.cli.options import File, Folder, Jobs, SkipMissing, check_table_name
from childes_aligned.metadata.errors import UsageError


def evaluate_command(
    *releases: str,
    media_root: Folder | None = None,
    judge: str = "granite",
    truth: File | None = None,
    config: str = "general",
    out: File | None = None,
    skip_missing: SkipMissing = False,
    jobs: Jobs = None,
    transcripts: Folder | None = None,
    streams: Folder | None = None,
    baselines: Folder | None = None,
    batchalign: Folder | None = None,
    sweep: bool = False,
) -> int:
    """Compare releases by their hours, a judge's word error rate and their boundary error.

    Args:
        releases: Folders or Hub repositories.
        media_root: Your media, for the judge to hear the cut clips.
        judge: A recogniser that took no part in making the releases.
        truth: A table of true times, with recording_id, utterance_index, start_ms and end_ms.
        config: The config whose clips are counted and judged.
        out: Save speech time, turns and yield for each child and role, as .csv, .tsv or .parquet.
        transcripts: The transcripts, for --baselines and --sweep.
        streams: The stored word streams, for --baselines and --sweep.
        baselines: Make each method's release in this folder, and compare them too.
        batchalign: The transcripts as batchalign has timed them, as one more baseline.
        sweep: Run BEACON with each subset of the models and each vote threshold.
    """
    if not (releases or baselines or sweep):
        raise UsageError("Name at least one release, or ask for --baselines or --sweep.")
    if out:
        check_table_name(out)
    named: dict[str, str | api.Release] = {name: name for name in releases}
    swept = None
    if baselines or sweep:
        if not (transcripts and media_root and streams):
            raise UsageError("--baselines and --sweep need --transcripts, --media-root and --streams.")
        if baselines:
            named |= api.baselines(transcripts, media_root, streams, baselines, batchalign=batchalign, jobs=jobs)
        if sweep:
            swept = api.sweep(transcripts, media_root, streams, truth=truth)
    if named:
        evaluation = api.evaluate(
            named, media_root=media_root, truth=truth, judge=judge, config=config, skip_missing=skip_missing, jobs=jobs
        )
        print(evaluation)
        if out:
            evaluation.save(out)
    if swept:
        print(swept)
    return 0
