"""The kinds of outcome. They are apart from the plan, so that naming one does not import SQLAlchemy."""

from enum import Enum, auto


class Kind(Enum):
    """What an outcome's name says about its values."""

    TOTAL = auto()  # money, or a count such as orders
    READING = auto()  # a rating, a score or a delay: it does not add up, and none is not zero
    UNKNOWN = auto()  # a yes or a no if its values are all 0 or 1, and else an amount
