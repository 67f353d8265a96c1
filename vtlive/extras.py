"""Libraries that only some users need."""

import importlib
import sys
from types import ModuleType

from vtlive.errors import VtliveError


def import_extra(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError:
        # Never by name: vtlive is not on PyPI, where that name could be anyone's.
        command = f'{sys.executable} -m pip install ".[{extra}]"'
        raise VtliveError(
            f"this needs {module}, which is not installed. In a clone of vtlive, run: {command}"
        ) from None
