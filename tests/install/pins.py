"""Print a constraints file of the `lowest` versions that pyproject.toml allows, or of the `newest` that pip finds."""

import json
import re
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
EXTRAS = (each for name, extra in PROJECT["optional-dependencies"].items() if name != "dev" for each in extra)
REQUIREMENTS = sorted({*PROJECT["dependencies"], *EXTRAS}, key=str.lower)


def lowest():
    return dict(re.match(r"([\w-]+)[>=]=([\d.]+)", each).groups() for each in REQUIREMENTS)


def newest():
    command = [sys.executable, "-m", "pip", "install", "-q", "--dry-run", "--ignore-installed", "--report", "-"]
    report = json.loads(subprocess.check_output([*command, f"{ROOT}[dev]", f"torch=={lowest()['torch']}"]))
    found = {each["metadata"]["name"]: each["metadata"]["version"].partition("+")[0] for each in report["install"]}
    return {name: found[name] for name in sorted(found, key=str.lower) if name != PROJECT["name"]}


if __name__ == "__main__":
    print("# What `make demo` and `make test` install. `make constraints` writes this file.")
    for name, version in {"lowest": lowest, "newest": newest}[sys.argv[1]]().items():
        print(f"{name}=={version}")
