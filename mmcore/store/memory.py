"""What need not be worked out again on every click. It is kept for the cases that were used last."""

import threading
from collections.abc import Callable
from typing import Any, TypeVar

from mmcore.store.case import Case

Value = TypeVar("Value")

_CASES_KEPT = 2
_BEGINNING = "SELECT (SELECT key FROM records WHERE seq = 1), (SELECT at FROM imports WHERE seq = 1)"
"""Tells a case from an earlier one in the same folder."""

_cases: dict[object, dict[str, tuple[object, Any]]] = {}
_changing = threading.Lock()


def remembered(case: Case, name: str, version: object, work_out: Callable[[], Value]) -> Value:
    """Worked out again once `version` differs. Callers share the value, and so must not change it.

    `work_out` must read the case itself: what was read before `version` could already be out of date.
    """
    which = case.folder, case.db.execute(_BEGINNING).fetchone()
    with _changing:
        _cases[which] = kept = _cases.pop(which, {})
        if len(_cases) > _CASES_KEPT:
            del _cases[next(iter(_cases))]
    if (found := kept.get(name)) is None or found[0] != version:
        kept[name] = found = version, work_out()
    return found[1]


def forget() -> None:
    with _changing:
        _cases.clear()
