"""The kinds of metric. Each file here with a `MODEL` adds one, and nothing else needs to know of it."""

from importlib import import_module
from pkgutil import iter_modules

from .base import Model
from .sums import Sums

__all__ = ["MODELS", "Model", "Sums"]


def _discover() -> dict[str, Model]:
    modules = (import_module(f"{__name__}.{found.name}") for found in iter_modules(__path__))
    models = (module.MODEL for module in modules if hasattr(module, "MODEL"))
    return {model.name: model for model in sorted(models, key=lambda model: model.listed_at)}


MODELS = _discover()
