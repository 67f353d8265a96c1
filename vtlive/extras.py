"""Libraries that only some users need."""

import importlib
from types import ModuleType

from vtlive.errors import VtliveError


def import_extra(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise VtliveError(f'this needs {module}, which is not installed: pip install "vtlive[{extra}]"') from None
