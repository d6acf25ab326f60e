"""A short export cannot show all that a long one does. The saved days, and earlier answers, say the rest."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ..domain.question import Question
from ..reading import Corrections
from ..reading.corrections import DateOrder, Rows
from ..reading.questions import Unclear, question_about
from ..reading.roles import ColumnRole
from ..reading.vocabulary import normal
from .ledger.kinds import Kinds, kinds_of_periods, kinds_of_rows
from .ledger.ledger import Ledger
from .uploads import Upload, fingerprint

# Where things are belongs to a header. What an experiment means, such as its split, never passes to another file.
# An old answer is used only where the question comes up again: what a file shows plainly beats it.
REUSED_IF_ASKED = [cause for cause in Unclear if cause is not Unclear.MAPPING]
FEW_DAYS = 14
EITHER_ORDER = r"(?:0?\d|1[0-2])[-/](?:0?\d|1[0-2])(?!\d)"


def each_with_its_own_columns(uploads: Sequence[Upload]) -> list[Upload]:
    """A mapping that was given for several files holds in each for the columns that it has."""
    known = {normal(column) for upload in uploads for column in upload.header}

    def narrowed(upload: Upload) -> Upload:
        elsewhere = known - set(map(normal, upload.header))
        mapping = upload.corrections.mapping.items()
        return upload.corrected(
            {"mapping": {role: [name for name in names if normal(name) not in elsewhere] for role, names in mapping}}
        )

    return [narrowed(upload) if upload.header else upload for upload in uploads]


def mapped_as_before(upload: Upload, earlier: Sequence[Corrections]) -> Upload:
    """With the columns of the last file that had its header. `earlier` has their corrections, the newest first."""
    if upload.corrections.mapping or not (earlier and earlier[0].mapping):
        return upload
    mapped = upload.corrected({"mapping": earlier[0].mapping})
    if mapped.reading.asks(Unclear.MAPPING):
        return upload
    only_its_week = earlier[0].mapping.keys() <= {ColumnRole.DATE, ColumnRole.DAY}
    return replace(mapped, reused=not only_its_week)


def with_its_week(upload: Upload) -> Upload:
    """The reader has no use for a column that names one week, but without it the next week would replace this one."""
    if upload.corrections.mapping or not upload.reading.one_week:
        return upload
    dated = upload.corrected({"mapping": dict([upload.reading.one_week])})
    return dated if len(dated.counts.problems) <= len(upload.counts.problems) else upload


def following(upload: Upload, ledger: Ledger, earlier: Sequence[Corrections]) -> Upload:
    """Read as the `ledger` and the `earlier` answers say. One answer can raise the next, so it may take a few reads."""
    for _ in REUSED_IF_ASKED:
        upload = _with_date_order(upload, ledger)
        if len(kinds := _kinds(upload, ledger).possible) == 1:
            upload = upload.corrected({Unclear.ROWS: next(iter(kinds))})
        asked = [cause for cause in REUSED_IF_ASKED if upload.reading.asks(cause)]
        answers = {cause: getattr(each, cause) for cause in asked for each in earlier[::-1] if getattr(each, cause)}
        if not answers:
            break
        upload = replace(upload.corrected(answers), reused=True)
    return upload


def reading_question(upload: Upload, ledger: Ledger) -> Question | None:
    if upload.reading.questions:
        return upload.reading.questions[0]
    kinds = Kinds() if upload.corrects else _kinds(upload, ledger)
    return question_about(Unclear.ROWS, kinds.figures) if len(kinds.possible) > 1 else None


def _kinds(upload: Upload, ledger: Ledger) -> Kinds:
    """What a file too short to show it could hold. None is possible if it was read the right way already."""
    table, asks = upload.counts.table, upload.reading.asks(Unclear.ROWS)
    days = table["date"].nunique() + table["day"].nunique()
    if upload.corrections.rows or upload.reading.of_people:
        return Kinds()
    if table["period_start"].notna().any():
        return _kinds_of_periods(upload, ledger)
    if not (asks or 0 < days <= FEW_DAYS):
        return Kinds()
    dated = upload.corrected({Unclear.ROWS: Rows.DAILY}) if asks and ledger.experiments else upload
    if not (pairing := dated.arrival.beside_newest_namesakes(ledger)):
        return Kinds()
    kinds = dated.arrival.once(ledger, kinds_of_rows, lambda: kinds_of_rows(pairing))
    if kinds.after_one_date and len(kinds.possible) > 1 and (told := _rows_as_told(dated, ledger)):
        kinds = kinds._replace(possible=frozenset([told]))
    as_read = {Rows.CUMULATIVE if flag else Rows.DAILY for flag in table["cumulative"].unique()}
    if asks or (kinds.possible != as_read and (days == 1 or kinds.possible == {Rows.CUMULATIVE})):
        return kinds  # running totals that have stopped growing pass for days
    if kinds.possible == {Rows.DAILY} and as_read == {Rows.CUMULATIVE}:
        return kinds._replace(possible=frozenset(Rows))  # and days of rising traffic pass for running totals
    return Kinds()


def _kinds_of_periods(upload: Upload, ledger: Ledger) -> Kinds:
    """An ad platform's figures are those of the period that it names, however much its delivery has grown."""
    pairing = upload.arrival.beside_newest_namesakes(ledger)
    if not pairing or upload.counts.table["any_split"].all():
        return Kinds()
    told = _rows_as_told(upload, ledger)
    return Kinds(frozenset([told])) if told else kinds_of_periods(pairing)


def _rows_as_told(upload: Upload, ledger: Ledger) -> Rows | None:
    """What was said of the last file that had this header and one of these experiments."""
    pairing = upload.arrival.beside_newest_namesakes(ledger)
    for number in pairing.pairs["candidate"] if pairing else ():
        last = ledger.last_import_of.get(int(number))
        if last and last.header == fingerprint(upload.header):
            return Corrections.from_json(last.corrections).rows
    return None


def _with_date_order(upload: Upload, ledger: Ledger) -> Upload:
    """Where 01/04 could be either way round, the order that puts the file beside the saved days."""
    cells = upload.reading.preview[upload.reading.roles.get(ColumnRole.DATE, [])[:1]].stack()
    is_lone = upload.counts.table["date"].nunique() == 1 and any(re.match(EITHER_ORDER, cell) for cell in cells)
    if upload.corrections.dates or not ledger.experiments or not (is_lone or upload.reading.asks(Unclear.DATES)):
        return upload
    fitting = []
    for order in DateOrder:
        probe = upload.corrected({Unclear.DATES: order, Unclear.ROWS: Rows.DAILY})
        if (pairing := probe.arrival.beside_newest_namesakes(ledger)) and pairing.pause.median() <= FEW_DAYS:
            fitting.append((pairing.pause.abs().median(), order))
    return upload.corrected({Unclear.DATES: min(fitting)[1]}) if fitting else upload
