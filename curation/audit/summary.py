"""An audit's figures as sentences, for the page, `evaluate` and the dataset card."""

from childes_aligned.curation.audit.estimates import TARGET_ERROR_RATE, Figures, Rate, figures_of
from childes_aligned.curation.audit.population import population_of
from childes_aligned.curation.audit.storage import AUDIT_FILE, read_audits
from childes_aligned.curation.audit.validity import current_audit
from childes_aligned.metadata.errors import warn
from childes_aligned.metadata.release.reading import Release


def audit_summary(release: Release) -> str | None:
    """What the audit in the release's folder found. None if no line of these times has been judged."""
    path = release.folder / AUDIT_FILE
    if not (audits := read_audits(path)):
        return None
    population = population_of(release)
    if (audit := current_audit(audits, release, population)) is None:
        warn(f"{path} is an audit of other times than this release has, so it is ignored. Start a new one with report.")
        return None
    sentences = sentences_of(figures_of(audit))
    if sentences and len(population) < audit.population:
        sentences.append("The audit is of an earlier version, and the lines that were corrected since still count.")
    return " ".join(sentences) or None


def sentences_of(figures: Figures) -> list[str]:
    """They hold only numbers and words of our own, so they are safe in any markup."""
    whole = figures.whole
    if whole.errors is None or figures.wrong is None:
        return []
    sentences = [
        f"A listener heard a random sample of {whole.heard:,} of the {whole.lines:,} unreviewed lines in the clips.",
        f"The error rate is {_rate(whole.errors)}, where an error is a wrong span or an edge more than 250 ms off.",
        f"The rate of wrong spans alone is {_rate(figures.wrong)}.",
    ]
    if figures.unsure:
        sentences.append(f"The listener could not judge {figures.unsure:,} of the lines, which widens the intervals.")
    if figures.by_min_confidence:
        sentences.append(_suggestion(figures))
    return sentences


def _suggestion(figures: Figures) -> str:
    floor = figures.suggested_min_confidence
    if floor is None:
        return "Too few lines have been heard to suggest a min_confidence."
    kept = figures.by_min_confidence[floor]
    assert kept.errors is not None
    target = f"{TARGET_ERROR_RATE:.0%}"
    is_reached = kept.errors.estimate <= TARGET_ERROR_RATE
    if kept.lines == figures.whole.lines:
        if is_reached:
            return f"No min_confidence is needed for an estimated error rate of {target} or less."
        return "No min_confidence is known to lower the error rate."
    suggestion = (
        f"The suggested min_confidence is {floor:g}, which keeps {kept.lines / figures.whole.lines:.0%} of the lines, "
        f"with an error rate of {_rate(kept.errors)}."
    )
    return suggestion if is_reached else f"{suggestion} No value is known to bring it down to {target}."


def _rate(rate: Rate) -> str:
    return f"{rate.estimate:.1%} (95% interval: {rate.low:.1%} to {rate.high:.1%})"
