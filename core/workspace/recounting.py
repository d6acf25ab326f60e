"""Whether counts must be made again from people's rows, for a cap or a window that was defined since."""

from ..domain.counts import Counts
from ..domain.forms import Form
from ..meaning.derived import Stock

Forms = frozenset[Form]


def lacks_any(counts: Counts, forms: Forms) -> bool:
    """Only a form of something that they have counted from people is missed."""
    if not forms or counts.table["correlations"].isna().all():
        return False
    stock = Stock(counts.table)
    return any(stock.has(Form(form.of)) and not stock.has(form) for form in forms)
