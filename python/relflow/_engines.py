"""The engines of this process. One runs until the last `Store` on it is closed."""

import ctypes
import os
import threading
from collections import Counter
from pathlib import Path

from relflow import _native

_lock = threading.Lock()
_by_folder: dict[Path, _native.Engine] = {}
_holders: Counter[_native.Engine] = Counter()


def hold(
    folder: Path, workers: int | None, settings: list[tuple[str, str]]
) -> _native.Engine | None:
    """Give the engine on `folder`, unless another process runs it. Settings need a new one."""
    folder = folder.resolve()
    with _lock:
        if settings or not _native.find(folder):
            _by_folder[folder] = _native.Engine(folder, workers, settings)
        engine = _by_folder.get(folder)
        if engine:
            _holders[engine] += 1
        return engine


def release(engine: _native.Engine) -> None:
    """Close `engine`, unless somebody else holds it."""
    with _lock:
        if engine not in _holders:
            return
        _holders[engine] -= 1
        if _holders[engine] == 0:
            del _holders[engine]
            for folder in [own for own, held in _by_folder.items() if held is engine]:
                del _by_folder[folder]
            engine.close()


def _disown() -> None:
    """Leave the engines to the parent. A forked child has none of their threads."""
    global _lock
    _lock = threading.Lock()
    for engine in _holders:
        # Freeing one would wait for those threads.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(engine))
    _holders.clear()
    _by_folder.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown)
