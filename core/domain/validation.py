"""Pydantic checks settings, corrections and secrets. This turns its complaints into one sentence."""

import json
from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError


class Checked(BaseModel):
    """Immutable, and checked when built. A name that it does not know is a mistake."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True, allow_inf_nan=False)

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Build from what a person wrote. A mistake raises a ValueError whose message is fit to show them."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise ValueError(_sentence(error)) from None

    def updated(self, changes: Mapping[str, Any]) -> Self:
        """A checked copy in which these fields are replaced."""
        return self.parse({**dict(self), **changes})

    def __hash__(self) -> int:
        return hash(json.dumps(self.model_dump(mode="json"), sort_keys=True))


def _sentence(error: ValidationError) -> str:
    """The first mistake and where it is. It never repeats a value, which may be a secret."""
    mistake = error.errors(include_input=False)[0]
    place = ".".join(map(str, mistake["loc"]))
    if mistake["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        return f"There is no setting called {place}."
    if mistake["type"] == "missing":
        return f"The setting {place} is missing."
    if mistake["type"] == "value_error":  # one of our own, which is a whole sentence
        return str(mistake["ctx"]["error"])
    complaint = mistake["msg"].removeprefix("Input ")
    return f"The setting {place} {complaint[0].lower()}{complaint[1:]}."
