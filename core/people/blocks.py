"""Which quantities are multiplied with which. Those that are known for the same people make a block."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass

from .inputs import Capped, Deed, Outcome, People
from .kinds import Kind
from .rules import Rules

# Products grow with the square of a block's size, and PostgreSQL allows a query 1,664 columns.
MOST_IN_A_BLOCK = 20
MOST_HISTORY = 12
MOST_PRODUCTS = 900


@dataclass(frozen=True)
class Block:
    """Its variables are its quantities, then a rate's exposure, and then the history.

    Attributes:
        quantities: Their places in `People.quantities`.
        history: The same for what they are adjusted for.
        is_rate: Its one quantity has an exposure.
        is_partial: Some people's values are not known.
    """

    quantities: tuple[int, ...]
    history: tuple[int, ...]
    is_rate: bool
    is_partial: bool

    @property
    def outcomes(self) -> list[str]:
        """The plan's columns for the variables that are not history."""
        return [f"{part}_{at}" for at in self.quantities for part in (("value", "per") if self.is_rate else ("value",))]

    @property
    def columns(self) -> list[str]:
        return [*self.outcomes, *(f"value_{at}" for at in self.history)]


def is_history(quantity: Outcome | Deed | Capped) -> bool:
    return not isinstance(quantity, Capped) and (quantity.kind is Kind.EARLIER or quantity.period.end <= 0)


def blocks_of(people: People, rules: Rules) -> list[Block]:
    """Every quantity that is not history is in one block. Earlier ones come first for history, and for each other."""
    quantities = people.quantities
    history = tuple(at for at, quantity in enumerate(quantities) if is_history(quantity))[:MOST_HISTORY]
    members: dict[Hashable, list[int]] = defaultdict(list)
    for at, quantity in enumerate(quantities):
        if not is_history(quantity):
            members[_known_for(people, rules, at)].append(at)

    blocks, products = [], 0
    for population, own in members.items():
        own.sort(key=lambda at: _is_whether(quantities[at]))  # a ratio has no use for those
        first = quantities[own[0]]
        is_rate = isinstance(first, Outcome) and first.per is not None
        while own:
            size = MOST_IN_A_BLOCK if products < MOST_PRODUCTS else 1
            block = Block(tuple(own[:size]), history if size > 1 else (), is_rate, population is not None)
            blocks.append(block)
            own, products = own[size:], products + len(block.columns) * (len(block.columns) + 3) // 2
    return blocks


def _is_whether(quantity: Outcome | Deed | Capped) -> bool:
    return isinstance(quantity, Deed) and quantity.kind is Kind.UNKNOWN


def _known_for(people: People, rules: Rules, at: int) -> Hashable:
    """Equal for two quantities that are surely known for the same people, and None if that is everyone."""
    match quantity := people.quantities[at]:
        case Capped():
            return _known_for(people, rules, quantity.of)
        case Outcome() if quantity.per is not None or rules.outcomes[at].unknown_blanks:
            return at
        case Deed(kind=Kind.READING):
            return at
        case _:
            return quantity.period if quantity.period.is_window else None
