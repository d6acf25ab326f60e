"""Files about the same people that came apart: finding the held uploads that complete a new one."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ..reading import Corrections
from ..reading.formats.files import stem
from ..reading.layouts.halves import Half
from ..reading.layouts.joins import is_an_arm
from ..reading.roles import OF_EVENTS, REPEATABLE
from .ledger.arrival import Naming, key_of
from .uploads import Header, Upload

Earlier = Callable[[Header], Sequence[Corrections]]  # those that were made for a header, the newest first


def completed(upload: Upload, held: Sequence[Upload], earlier: Earlier) -> tuple[Upload, list[Upload]]:
    """The `upload` read together with those of the `held` ones that it joins, and those. The newest is held last."""
    if not upload.reading.may_join:
        return upload, []
    waiting: list[Upload] = []
    for other in reversed(held):
        if _waits(other) and not any(_is_another_export(other, each) for each in (upload, *waiting)):
            waiting.append(other)
    whole = [other for other in held if _takes(other, upload)]
    for others in (waiting, whole[-1:]):
        if others and (joined := _joined([*reversed(others), upload], earlier)):
            return joined, others
    return upload, []


def _waits(upload: Upload) -> bool:
    """A table of events whose ids are not recognised is no known half, but an earlier correction may make it one."""
    reading = upload.reading
    return not (upload.has_counts or reading.joins) and bool(
        reading.half or (reading.of_people and reading.one_variant)
    )


def _takes(whole: Upload, new: Upload) -> bool:
    """Whether an upload that was read without it may have a use for the `new` one."""
    if _waits(whole) or not (whole.reading.of_people and new.reading.half) or _is_another_export(whole, new):
        return False
    if new.reading.half is Half.EVENTS:
        is_a_variant = any(is_an_arm(stem(name)) for name in new.file_names)
        adds_to_it = whole.reading.joins or not set(new.header) <= set(whole.header)
        return bool(adds_to_it) and not (is_a_variant or whole.reading.one_variant)
    if new.reading.half is Half.VISITORS:
        return not whole.reading.joins
    # Orders and refunds with the same columns pass for two variants, until their assignments come.
    return whole.reading.one_variant and len(_names(whole)) == len(whole.file_names)


def _names(upload: Upload) -> set[str]:
    return {key_of(stem(name), Naming.FILE_NAME) for name in upload.file_names}


def _is_another_export(one: Upload, other: Upload) -> bool:
    """Of a table that the other has too. Joining both would count its rows twice."""
    if {one.reading.half, other.reading.half} == {Half.ASSIGNMENTS, Half.EVENTS}:
        return False  # whatever they are called
    return bool(_names(one) & _names(other) or one.reading.headings & other.reading.headings)


def _joined(parts: Sequence[Upload], earlier: Earlier) -> Upload | None:
    """None unless every one of the `parts` has its place in the join."""
    if all(each.reading.one_variant for each in parts):
        return None
    parts = sorted(parts, key=lambda each: each.reading.one_variant)
    corrections = _merged(parts)
    before = earlier(tuple(dict.fromkeys(column for each in parts for column in each.header)))
    if before and not corrections.mapping:
        corrections = corrections.updated({"mapping": before[0].mapping})
    files = [file for each in parts for file in each.files()]
    [joined, *apart] = Upload.read_apart(files, corrections, parts[-1].forms)
    if apart or not joined.reading.joins:
        return None
    corrects = next(filter(None, (each.corrects for each in parts)), None)
    if corrects and (joined.reading.questions or not joined.has_counts):
        return None  # saved figures are never put in doubt by a file that may be about other people
    return replace(joined, corrects=corrects, same=None if corrects else parts[0].same)


def _merged(parts: Sequence[Upload]) -> Corrections:
    """What was said of any part holds for the whole."""
    said = {name: value for each in parts for name, value in each.corrections if value is not None}
    mapping: dict[str, tuple[str, ...]] = {}
    for each in parts:
        for role, columns in each.corrections.mapping.items():
            role = OF_EVENTS.get(role, role) if each.reading.half is Half.EVENTS else role
            mapping[role] = tuple(dict.fromkeys([*mapping.get(role, ()), *columns])) if role in REPEATABLE else columns
    return Corrections.parse(said | {"mapping": mapping})
