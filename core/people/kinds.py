"""The kinds of outcome. They are apart from the plan, so that naming one does not import SQLAlchemy."""

from enum import Enum, auto


class Kind(Enum):
    """What an outcome's name says about its values."""

    TOTAL = auto()  # money, or a count such as orders
    READING = auto()  # a rating, a score or a delay: it does not add up, and none is not zero
    HIGHEST = auto()  # a running total, of which a person's largest counts
    AVERAGE = auto()  # each row is someone in a group such as a shop, which counts as their average
    UNKNOWN = auto()  # a yes or a no if its values are all 0 or 1, and else an amount
