"""Reading ELAN's `.eaf` files.

rustling reads the tiers and the times of their annotations. It leaves out the header and the kinds of tier, so those
come from the XML itself, which is also what corrected times are later written into.
"""

import unicodedata
from collections import Counter
from pathlib import PurePosixPath, PureWindowsPath
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree

from rustling.elan import ELAN

from childes_aligned.metadata.children.places import MEDIA_SUFFIXES, comparable_name, place_of
from childes_aligned.metadata.errors import InputError
from childes_aligned.metadata.languages import UNDETERMINED, find_language
from childes_aligned.metadata.records import Span, Transcript
from childes_aligned.metadata.storage.sources import Source
from childes_aligned.metadata.transcripts.entries import transcript_of
from childes_aligned.metadata.transcripts.selection import Selection
from childes_aligned.metadata.transcripts.tiers import Annotation, Tier, speech_entries

MAX_ELAN_BYTES = 128 << 20
MAX_DEPTH = 32  # of elements in elements, and of annotations that refer to annotations


class Document(NamedTuple):
    root: ElementTree.Element
    tiers: list[Tier]  # with times on the clock of the media
    anchors: dict[str, str]  # for each annotation's id, that of the annotation whose time slots it goes by
    media: str | None  # the stem of the linked file
    origin_ms: int  # where in that file ELAN's time 0 is


def read_elan(source: Source, selection: Selection) -> Transcript:
    document = read_document(source)
    place = place_of(source.recording_id, source.root_folders)
    if document.media and comparable_name(document.media) != comparable_name(PurePosixPath(source.name).stem):
        place = place._replace(media=document.media)
    return transcript_of(source, place, speech_entries(source, document.tiers, selection), selection)


def read_document(source: Source) -> Document:
    text = source.read_text(MAX_ELAN_BYTES).lstrip()
    try:
        if "<!DOCTYPE" in text:
            raise ValueError("it has a DOCTYPE, which ELAN never writes")
        root = ElementTree.fromstring(text, ElementTree.XMLParser(target=ElementTree.TreeBuilder(insert_comments=True)))
        _check_shape(root)
        anchors = _anchors(root)
        media, origin_ms = _linked_media(root, PurePosixPath(source.name).stem)
        return Document(root, _tiers(text, root, anchors, origin_ms), anchors, media, origin_ms)
    except (ElementTree.ParseError, ValueError, OverflowError) as error:
        raise InputError(f"{source}: not a readable ELAN file: {str(error)[:200]}. Does ELAN open it?") from error


def _check_shape(root: ElementTree.Element) -> None:
    if root.tag != "ANNOTATION_DOCUMENT" or root.find("TIME_ORDER") is None:
        raise ValueError("it is no ANNOTATION_DOCUMENT with a TIME_ORDER")
    level = [root]
    for _ in range(MAX_DEPTH):
        level = [child for element in level for child in element]
    if level:
        raise ValueError(f"its elements are nested over {MAX_DEPTH} deep")
    if any(header.get("TIME_UNITS", "milliseconds") != "milliseconds" for header in root.iterfind("HEADER")):
        raise ValueError("its times are not in milliseconds")
    names = Counter(tier.get("TIER_ID") for tier in root.iterfind("TIER"))
    if twice := [name for name, count in names.items() if count > 1]:
        raise ValueError(f"two tiers are called {twice[0]!r}")
    slots = {slot.get("TIME_SLOT_ID"): int(slot.get("TIME_VALUE", 0)) for slot in root.iter("TIME_SLOT")}
    for annotation in root.iter("ALIGNABLE_ANNOTATION"):
        if annotation.get("TIME_SLOT_REF1") not in slots or annotation.get("TIME_SLOT_REF2") not in slots:
            raise ValueError(f"the annotation {annotation.get('ANNOTATION_ID')} has a time slot that is not there")


def _anchors(root: ElementTree.Element) -> dict[str, str]:
    timed = [annotation.get("ANNOTATION_ID", "") for annotation in root.iter("ALIGNABLE_ANNOTATION")]
    referring = list(root.iter("REF_ANNOTATION"))
    parents = {own.get("ANNOTATION_ID", ""): own.get("ANNOTATION_REF", "") for own in referring}
    anchors = dict(zip(timed, timed, strict=True))
    if len(anchors.keys() | parents.keys()) < len(timed) + len(referring):
        raise ValueError("two annotations have the same id")
    for name in parents:
        anchor = name
        for _ in range(MAX_DEPTH):
            if anchor not in parents:
                break
            anchor = parents[anchor]
        if anchor in parents or anchor not in anchors:
            raise ValueError(f"the annotation {name} does not lead to one that has times")
        anchors[name] = anchor
    return anchors


def _linked_media(root: ElementTree.Element, own_stem: str) -> tuple[str | None, int]:
    """Of several linked files, the one with the transcript's own name, and then the one in the best format."""
    linked = []
    for descriptor in root.iter("MEDIA_DESCRIPTOR"):
        url = descriptor.get("RELATIVE_MEDIA_URL") or descriptor.get("MEDIA_URL", "")
        path = PureWindowsPath(unicodedata.normalize("NFC", unquote(url)))
        if path.suffix.lower() in MEDIA_SUFFIXES:
            preference = (
                comparable_name(path.stem) != comparable_name(own_stem),
                MEDIA_SUFFIXES.index(path.suffix.lower()),
            )
            linked.append((preference, path.stem, int(descriptor.get("TIME_ORIGIN", 0))))
    if not linked:
        return None, 0
    _, stem, origin_ms = min(linked, key=lambda option: option[0])
    return stem, origin_ms


def _tiers(text: str, root: ElementTree.Element, anchors: dict[str, str], origin_ms: int) -> list[Tier]:
    coded_types = {
        kind.get("LINGUISTIC_TYPE_ID") for kind in root.iterfind("LINGUISTIC_TYPE[@CONTROLLED_VOCABULARY_REF]")
    }
    languages = {
        tier.get("TIER_ID"): find_language(tier.attrib["LANG_REF"]) for tier in root.iterfind("TIER[@LANG_REF]")
    }
    tiers = []
    for tier in ELAN.from_strs([text], parallel=False).tiers()[0].values():
        found = tier.annotations
        sharing = Counter(anchors.get(own.id) for own in found)
        annotations = []
        order_ms = 0
        for own in found:
            span = None
            if own.start_time is not None:
                order_ms = own.start_time
                # Several annotations that divide one parent have no times of their own.
                if own.end_time is not None and sharing[anchors.get(own.id)] == 1:
                    span = Span(own.start_time + origin_ms, own.end_time + origin_ms)
            annotations.append(Annotation(own.value, span, own.id, order_ms))
        language = languages.get(tier.id)
        tiers.append(
            Tier(
                name=tier.id,
                annotations=annotations,
                participant=tier.participant.strip(),
                is_dependent=bool(tier.parent_id) or tier.linguistic_type_ref in coded_types,
                language=language.code if language and language.code != UNDETERMINED else None,
            )
        )
    return tiers
