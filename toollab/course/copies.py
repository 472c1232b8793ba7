"""A program that a lesson hands out, as a copy that the learner edits."""

import hashlib
import shutil
import sys
from importlib import import_module, invalidate_caches
from itertools import count
from pathlib import Path
from types import ModuleType

STAMP = "copied_from.txt"


def own_copy(original: str, name: str) -> None:
    """Copy a folder, unless there is a copy of this version. An edited older one is kept."""
    copy, version = Path(name), _fingerprint(Path(original))
    stamp = copy / STAMP
    as_copied = stamp.read_text(encoding="utf-8") if stamp.exists() else None
    if as_copied == version:
        return
    if as_copied and as_copied == _fingerprint(copy):
        shutil.rmtree(copy)
    elif copy.exists():
        spares = (Path(f"{name}_earlier_{number}") for number in count(1))
        spare = shutil.move(copy, next(one for one in spares if not one.exists()))
        print(f"This lesson has a newer {name}. Yours is kept as {spare}.")
    shutil.copytree(original, copy, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    stamp.write_text(version, encoding="utf-8")


def _fingerprint(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        is_cache = any(part in ("__pycache__", ".pytest_cache") for part in parts)
        if path.is_file() and path.name != STAMP and not is_cache:
            digest.update("/".join(parts).encode() + path.read_bytes())
    return digest.hexdigest()


def import_again(module: str) -> ModuleType:
    """A module as its package's files are now. A plain `import` reads each file only once."""
    package = module.partition(".")[0]
    for loaded in [name for name in sys.modules if name.partition(".")[0] == package]:
        del sys.modules[loaded]
    invalidate_caches()
    return import_module(module)
