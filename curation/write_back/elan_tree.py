"""Changing the XML of an ELAN file, so that all that is not changed stays, whatever version of ELAN wrote it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from childes_aligned.metadata.records import Span, Word

_EDGES = ("TIME_SLOT_REF1", "TIME_SLOT_REF2")
_ORDER = ("LICENSE", "HEADER", "TIME_ORDER", "TIER", "LINGUISTIC_TYPE", "LOCALE", "LANGUAGE", "CONSTRAINT")
_OUR_TYPE = "childes-aligned"
_OUR_DEPENDENT_TYPE = "childes-aligned part"
_INCLUDED_IN = "Time alignable annotations within the parent annotation's time interval, gaps are allowed"
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class _Move(NamedTuple):
    old: Span
    new: Span
    slots: dict[str, str]  # the new slot for each old one


class ElanTree:
    def __init__(self, root: Element) -> None:
        self._root = root
        self._times = {
            slot.attrib["TIME_SLOT_ID"]: int(slot.attrib["TIME_VALUE"]) if "TIME_VALUE" in slot.attrib else None
            for slot in root.iterfind("TIME_ORDER/TIME_SLOT[@TIME_SLOT_ID]")
        }
        ids = [own.attrib["ANNOTATION_ID"] for own in root.iterfind("TIER/ANNOTATION/*[@ANNOTATION_ID]")]
        self._slot_numbers = count(_last_number(list(self._times)) + 1)
        self._last_annotation = _last_number(ids)

    @classmethod
    def new(cls, media_url: str, relative_url: str, mime_type: str) -> "ElanTree":
        schema = {
            "{http://www.w3.org/2001/XMLSchema-instance}noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd"
        }
        # The format requires a date. A fixed one keeps the file the same while its times are.
        root = Element(
            "ANNOTATION_DOCUMENT", schema, AUTHOR="", DATE="1970-01-01T00:00:00Z", FORMAT="3.0", VERSION="3.0"
        )
        header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
        SubElement(
            header, "MEDIA_DESCRIPTOR", MEDIA_URL=media_url, MIME_TYPE=mime_type, RELATIVE_MEDIA_URL=relative_url
        )
        SubElement(root, "TIME_ORDER")
        return cls(root)

    def tier(self, name: str) -> Element | None:
        return next((tier for tier in self._root.iterfind("TIER") if tier.get("TIER_ID") == name), None)

    def tier_names(self) -> dict[str, str]:
        """The tier of each annotation that has time slots, by the annotation's id."""
        tiers = self._root.iterfind("TIER")
        return {own.get("ANNOTATION_ID", ""): tier.get("TIER_ID", "") for tier in tiers for own in _timed(tier)}

    def remove_own_tier(self, name: str) -> None:
        """Remove a tier that an earlier export added, unless the user has hung another on it."""
        tier = self.tier(name)
        is_ours = tier is not None and tier.get("LINGUISTIC_TYPE_REF") in (_OUR_TYPE, _OUR_DEPENDENT_TYPE)
        if tier is not None and is_ours and not any(self._below(name)):
            self._root.remove(tier)

    def add_tier(self, name: str, pieces: Sequence[Word], attributes: Mapping[str, str]) -> None:
        """With a PARENT_REF among its attributes, each piece must lie inside an annotation of that tier."""
        if "PARENT_REF" in attributes:
            kind = _OUR_DEPENDENT_TYPE
            self._declare(
                "LINGUISTIC_TYPE", "LINGUISTIC_TYPE_ID", kind, TIME_ALIGNABLE="true", CONSTRAINTS="Included_In"
            )
            self._declare("CONSTRAINT", "STEREOTYPE", "Included_In", DESCRIPTION=_INCLUDED_IN)
        else:
            kind = _OUR_TYPE
            self._declare("LINGUISTIC_TYPE", "LINGUISTIC_TYPE_ID", kind, TIME_ALIGNABLE="true")
        if "LANG_REF" in attributes:
            self._declare("LANGUAGE", "LANG_ID", attributes["LANG_REF"])
        tier = Element("TIER", dict(attributes), TIER_ID=name, LINGUISTIC_TYPE_REF=kind)
        for piece in pieces:
            self._last_annotation += 1
            slots = dict(zip(_EDGES, map(self._new_slot, piece.span), strict=True))
            wrapper = SubElement(tier, "ANNOTATION")
            annotation = SubElement(wrapper, "ALIGNABLE_ANNOTATION", slots, ANNOTATION_ID=f"a{self._last_annotation}")
            SubElement(annotation, "ANNOTATION_VALUE").text = piece.text
        self._insert(tier)

    def move(self, name: str, spans: Mapping[str, Span]) -> None:
        """Give a tier's annotations new times, by their ids. What lies inside them on dependent tiers moves along.

        Any annotation may share a time slot with any other, so each one that moves gets slots of its own.
        """
        tier = self.tier(name)
        assert tier is not None
        moves = []
        for annotation in _timed(tier):
            start, end = (self._times[annotation.attrib[edge]] for edge in _EDGES)
            new = spans.get(annotation.get("ANNOTATION_ID", ""))
            if new is None or new == (start, end):
                continue
            slots = dict(zip((annotation.attrib[edge] for edge in _EDGES), map(self._new_slot, new), strict=True))
            if len(slots) == 1 or start is None or end is None or start >= end:  # nothing can be inside it
                annotation.attrib.update(zip(_EDGES, map(self._new_slot, new), strict=True))
            else:
                annotation.attrib.update(zip(_EDGES, slots.values(), strict=True))
                moves.append(_Move(Span(start, end), new, slots))
        moves.sort(key=lambda move: move.old)
        for dependent in self._below(name):
            for annotation in _timed(dependent):
                self._move_along(annotation, moves)

    def to_bytes(self) -> bytes:
        self._write_time_order()
        for counter in self._root.iterfind("HEADER/PROPERTY"):
            if counter.get("NAME", "").startswith("lastUsedAnnotation"):
                counter.text = str(max(self._last_annotation, _last_number([counter.text or ""])))
        indent(self._root, "    ")
        text = _NOT_IN_XML.sub("", tostring(self._root, "unicode"))
        return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()

    def _move_along(self, annotation: Element, moves: Sequence[_Move]) -> None:
        start, end = (self._times[annotation.attrib[edge]] for edge in _EDGES)
        if start is not None:
            number = bisect_right(moves, start, key=lambda move: move.old.start_ms) - 1
            is_inside = number >= 0 and start < moves[number].old.end_ms
        elif end is not None:
            number = bisect_left(moves, end, key=lambda move: move.old.end_ms)
            is_inside = number < len(moves) and moves[number].old.start_ms < end
        else:
            return
        for edge, time in zip(_EDGES, (start, end), strict=True):
            if is_inside and time is not None:
                move = moves[number]
                slot = annotation.attrib[edge]
                if slot not in move.slots:
                    move.slots[slot] = self._new_slot(move.old.corresponding(time, move.new))
                annotation.set(edge, move.slots[slot])

    def _below(self, name: str) -> Iterator[Element]:
        """The tiers that depend on this one, directly or not."""
        names = [name]
        for parent in names:
            for tier in self._root.iterfind("TIER"):
                if tier.get("PARENT_REF") == parent and tier.get("TIER_ID") not in names:
                    names.append(tier.get("TIER_ID", ""))
                    yield tier

    def _new_slot(self, time_ms: int) -> str:
        name = f"ts{next(self._slot_numbers)}"
        self._times[name] = time_ms
        return name

    def _write_time_order(self) -> None:
        """The slots that are in use, in order of time. One that has no time follows the slot before it on its tier."""
        places: dict[str, tuple[int, int]] = {}
        for tier in self._root.iterfind("TIER"):
            previous = (0, 0)
            for slot in (annotation.attrib[edge] for annotation in _timed(tier) for edge in _EDGES):
                time = self._times[slot]
                previous = places.setdefault(slot, (previous[0], previous[1] + 1) if time is None else (time, 0))
        (order,) = self._root.findall("TIME_ORDER")[:1]
        order.clear()
        for slot in sorted(places, key=places.__getitem__):
            value = {} if self._times[slot] is None else {"TIME_VALUE": str(self._times[slot])}
            SubElement(order, "TIME_SLOT", {"TIME_SLOT_ID": slot, **value})

    def _declare(self, tag: str, key: str, name: str, **attributes: str) -> None:
        if all(element.get(key) != name for element in self._root.iterfind(tag)):
            self._insert(Element(tag, {key: name, **attributes}))

    def _insert(self, element: Element) -> None:
        """At the end of the elements of its kind, which the format keeps in a fixed order."""
        earlier = _ORDER[: _ORDER.index(element.tag) + 1]
        self._root.insert(max(n for n, child in enumerate(self._root) if child.tag in earlier) + 1, element)


def _timed(tier: Element) -> Iterator[Element]:
    return tier.iter("ALIGNABLE_ANNOTATION")


def _last_number(names: Sequence[str]) -> int:
    return max((int(match[0]) for name in names if (match := re.search(r"\d{1,12}$", name))), default=0)
