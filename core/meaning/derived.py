"""The counts table as the definitions would have it: with their ratios, caps and windows, and without the parts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from ..domain.definitions import Definitions
from ..domain.forms import USUAL_CAP, Form, Recipe, recipes
from ..domain.problem import Problem
from ..models import MODELS
from ..wording import listed, quoted
from .ratios import ratio_rows
from .statements import fold

SHARES = [name for name, model in MODELS.items() if model.is_proportion]
OF_ONE_METRIC = ["role", "goal", "prior_alpha", "prior_beta"]  # what a file says of a metric holds for no other


@dataclass(frozen=True, eq=False)
class Derived:
    """The metrics as they are defined.

    Attributes:
        table: A counts table with no parts.
        unshaped: By experiment and metric, the form that is asked for, where its plain form stands in for it.
        problems: By name, the ratios that could not be made.
    """

    table: pd.DataFrame
    unshaped: dict[tuple[str, str], Form] = field(default_factory=dict)
    problems: dict[str, Problem] = field(default_factory=dict)


def derive(table: pd.DataFrame, definitions: Definitions) -> Derived:
    """Make each metric that has an `of`, a `per`, a `cap` or a `window_days`, in place of any of its name."""
    return _cooked(Stock(table), list(recipes(definitions)))


def with_usual_caps(table: pd.DataFrame, definitions: Definitions) -> pd.DataFrame | None:
    """As `derive` would give it if every metric were capped that can be, and has no cap. None if none can."""
    if not table["is_part"].any():
        return None
    stock, stated = Stock(table), list(recipes(definitions))
    named = {fold(recipe.metric) for recipe in stated if recipe.experiment is None}
    plain = [Recipe(None, name, Form(name), None) for name in stock.shown_names if fold(name) not in named]

    def capped(form: Form) -> Form:
        usual = form._replace(cap=form.cap or USUAL_CAP)
        return usual if len(stock.rows(usual, stock.everything)) else form

    changed = [each._replace(top=capped(each.top), base=each.base and capped(each.base)) for each in plain + stated]
    if not any(form.cap for each in changed for form in [each.top] if stock.has(form)):
        return None
    return _cooked(stock, changed).table


class Stock:
    """The rows of a counts table, by the form that they hold."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.table = table

    @cached_property
    def everything(self) -> np.ndarray:
        return np.ones(len(self.table), bool)

    @cached_property
    def shown_names(self) -> list[str]:
        return self.table.loc[~self.table["is_part"], "metric"].unique().tolist()

    @cached_property
    def _folded(self) -> dict[str, pd.Categorical]:
        found = {}
        for column in ("experiment", "metric"):
            codes, names = pd.factorize(self.table[column])
            found[column] = pd.Categorical([fold(name) for name in names]).take(codes)
        return found

    def named(self, column: str, name: str) -> np.ndarray:
        return np.asarray(self._folded[column] == fold(name))

    def has(self, form: Form) -> bool:
        """Whether any experiment has just this form, or has it for an amount."""
        return any(self.named("metric", each.name).any() for each in (form, form._replace(times=False)))

    def rows(self, form: Form, among: np.ndarray) -> pd.DataFrame:
        """In each experiment, the first that it has of the forms that mean the same there."""
        experiment, found = self._folded["experiment"].codes, np.zeros(len(among), bool)
        is_event = np.isin(experiment, experiment[self.named("metric", Form(form.of, times=True).name)]) & form.times
        for times, where in ((True, is_event), (False, ~is_event)):
            found |= where & self.named("metric", form._replace(times=times).name)
        if form.cap:  # a cap changes nothing in a yes or a no
            is_share = self.table["model"].isin(SHARES).to_numpy() & ~is_event
            is_share &= self.named("metric", form._replace(times=False, cap=None).name)
            found = is_share | (found & ~np.isin(experiment, experiment[is_share]))
        return self.table[found & among]


def _cooked(stock: Stock, wanted: list[Recipe]) -> Derived:
    table = stock.table
    if not wanted:
        return Derived(table[~table["is_part"]].reset_index(drop=True) if table["is_part"].any() else table)
    kept, made = ~table["is_part"].to_numpy(), []
    unshaped: dict[tuple[str, str], Form] = {}
    problems: dict[str, Problem] = {}
    for recipe, scope in _scopes(stock, wanted):
        rows, plain = _made(stock, recipe, scope)
        namesakes = kept & scope & stock.named("metric", recipe.metric)
        rows = _in_place_of(pd.concat([rows, plain]), table[namesakes], recipe)
        kept &= ~(namesakes & table["experiment"].isin(rows["experiment"]).to_numpy())
        made.append(rows)
        stand_ins = rows.loc[rows["experiment"].isin(plain["experiment"]), ["experiment", "metric"]]
        unshaped |= dict.fromkeys(stand_ins.itertuples(index=False, name=None), recipe.top)
        problems |= _not_made(stock, recipe, scope & ~table["experiment"].isin(rows["experiment"]).to_numpy())
    return Derived(pd.concat([table[kept], *made]).sort_index(kind="stable", ignore_index=True), unshaped, problems)


def _scopes(stock: Stock, wanted: list[Recipe]) -> Iterator[tuple[Recipe, np.ndarray]]:
    """Each recipe, with the rows of the experiments that it holds for."""
    own = [(each, stock.named("experiment", each.experiment)) for each in wanted if each.experiment is not None]
    for recipe in (each for each in wanted if each.experiment is None):
        exempt = [rows for each, rows in own if fold(each.metric) == fold(recipe.metric)]
        yield recipe, ~np.any([~stock.everything, *exempt], axis=0)
    yield from own


def _made(stock: Stock, recipe: Recipe, scope: np.ndarray) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Its rows, and for the experiments that lack its cap or window, its rows without them."""

    def rows(among: np.ndarray, form_of: Callable[[Form], Form]) -> pd.DataFrame:
        top = stock.rows(form_of(recipe.top), among)
        return ratio_rows(top, stock.rows(form_of(recipe.base), among)) if recipe.base else top

    exact = rows(scope, lambda form: form)
    lacking = scope & ~stock.table["experiment"].isin(exact["experiment"]).to_numpy()
    if not (recipe.top.shape and lacking.any()):
        return exact, exact[:0]
    return exact, rows(lacking, lambda form: Form(form.of, form.times))


def _in_place_of(rows: pd.DataFrame, namesakes: pd.DataFrame, recipe: Recipe) -> pd.DataFrame:
    """Under the metric's name, and with an index that sorts them to where it stood, or else to the end."""
    first = namesakes.reset_index().drop_duplicates("experiment").set_index("experiment").reindex(rows["experiment"])
    said = {name: first[name].array for name in OF_ONE_METRIC}
    rows = rows.assign(metric=first["metric"].fillna(recipe.metric).array, is_part=False, **said)
    return rows.set_axis(first["index"].fillna(np.inf).to_numpy(float))


def _not_made(stock: Stock, recipe: Recipe, among: np.ndarray) -> dict[str, Problem]:
    """An experiment that lacks one of the two sums has no use for the ratio. One that has both should be told."""
    if not recipe.base:
        return {}
    top, base = (stock.rows(Form(part.of), among)["experiment"] for part in (recipe.top, recipe.base))
    if not len(names := top[top.isin(base)].unique()):
        return {}
    problem = (
        f"{quoted(recipe.metric)} is not worked out for {listed(names, 3)}, since the counts do not show how "
        f"{quoted(recipe.top.of)} and {quoted(recipe.base.of)} go together in the same people."
    )
    fix = "Upload each person's rows, with both filled in for everyone."
    return {recipe.metric: Problem(None, None, None, None, problem, fix)}
