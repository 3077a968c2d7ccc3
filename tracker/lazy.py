"""Names that a package offers without importing them until they are used."""

from collections.abc import Callable
from importlib import import_module


def offer(package: str, **modules: str) -> tuple[list[str], Callable[[str], object]]:
    """The package's `__all__` and `__getattr__`, given the module within it that holds each name."""

    def fetch(name: str) -> object:
        if name not in modules:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(f"{package}.{modules[name]}"), name)

    return list(modules), fetch
