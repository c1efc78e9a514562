"""Prints, as JSON, where this interpreter finds some top-level modules. It imports none of them."""

import sys

del sys.path[0]  # the current folder, whose files could hide the modules below

import importlib.util  # noqa: E402
import json  # noqa: E402
import os  # noqa: E402
import site  # noqa: E402

SITES = tuple(os.path.join(path, "") for path in [*site.getsitepackages(), site.getusersitepackages()])
STANDARD = os.path.join(os.path.dirname(os.__file__), "")


def locations(name: str) -> "list[str]":
    try:
        spec = importlib.util.find_spec(name)
    except (ImportError, ValueError):
        return []
    if spec is None:
        return []
    if spec.submodule_search_locations:
        return list(spec.submodule_search_locations)
    return [spec.origin] if spec.has_location and spec.origin else []


def listed_files(distribution: str) -> bytes:
    for name in ("top_level.txt", "RECORD"):
        path = os.path.join(distribution, name)
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return b"\n" + file.read() + b"\n"
    return b""


def versions(names: "list[str]") -> "list[str]":
    """Reads the distributions' folders, since importlib.metadata takes a second for this."""
    starts = [f"\n{name}{end}".encode() for name in names for end in ("\n", "/", ".py,")]
    found = set()
    for folder in filter(os.path.isdir, SITES):
        for entry in os.listdir(folder):
            stem, extension = os.path.splitext(entry)
            if extension not in (".dist-info", ".egg-info"):
                continue
            files = listed_files(os.path.join(folder, entry))
            if any(start in files for start in starts):
                found.add("==".join(stem.split("-")[:2]))
    return sorted(found, key=str.lower)


def main(names: "list[str]") -> None:
    local = [
        path
        for name in names
        for path in locations(name)
        if os.path.exists(path) and not path.startswith((*SITES, STANDARD)) and "lib-dynload" not in path
    ]
    interpreter = f"{sys.executable} {sys.version.split()[0]}"
    # Nearly every result rests on NumPy, whether or not the program names it.
    libraries = versions([*names, "numpy"])
    print(json.dumps({"interpreter": interpreter, "libraries": libraries, "local": local}))


main(sys.argv[1:])
