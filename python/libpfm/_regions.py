"""Named regions, which may nest, with calls and totals for each thread."""

from __future__ import annotations

import functools
import json
import os
from collections.abc import Callable, Iterator, Mapping
from typing import Any, cast

from . import _native
from ._counting import Function, refuse_unless_plain
from ._counts import Counts
from ._errors import InvalidError, warn
from ._host import Host, Levels, Names, as_list, host_of


class Totals(Counts):
    """The counts of a region's calls that have ended."""

    @property
    def calls(self) -> int:
        """How many have ended."""
        return int(self._read()["calls"])

    @property
    def unfinished(self) -> int:
        """How many have not, and so are not counted."""
        return int(self._read()["unfinished"])

    @property
    def parent(self) -> str | None:
        """The region in which it was first begun."""
        return self._read().get("parent")

    @property
    def threads(self) -> dict[int, Totals]:
        """Each thread's part, under its `threading.get_native_id()`."""
        return {row["thread"]: _totals(row) for row in self._read().get("threads", [])}

    def __repr__(self) -> str:
        return f"Totals(calls={self.calls}, {super().__repr__().partition('(')[2]}"

    def __reduce__(self) -> tuple[Callable[[Mapping[str, Any]], Totals], tuple[Mapping[str, Any]]]:
        return _totals, (self._read(),)


def _totals(fields: Mapping[str, Any]) -> Totals:
    return Totals(lambda: fields)


class Report(Mapping[str, Totals]):
    """Each region's totals under its name. It prints as a table."""

    def __init__(self, fields: str, table: str) -> None:
        self._regions = {row["name"]: _totals(row) for row in json.loads(fields)["regions"]}
        self._table = table

    def to_dict(self) -> dict[str, dict[str, float | None]]:
        """Return each region's `calls`, `seconds` and values, as `DataFrame.from_dict(..., orient="index")` takes."""
        return {name: {"calls": it.calls, "seconds": it.seconds, **it.to_dict()} for name, it in self.items()}

    def __getitem__(self, name: str) -> Totals:
        return self._regions[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._regions)

    def __len__(self) -> int:
        return len(self._regions)

    def __str__(self) -> str:
        return self._table.rstrip("\n")

    def __repr__(self) -> str:
        return f"Report({self._regions!r})"


class Region:
    """One name of some `Regions`: a context manager, and a decorator."""

    def __init__(self, regions: _native.Regions, name: str) -> None:
        self._regions, self._name = regions, name

    def __enter__(self) -> None:
        self._regions.begin(self._name)

    def __exit__(self, *exception: object) -> None:
        self._regions.end(self._name)

    def __call__(self, function: Function) -> Function:
        """Decorate a function."""
        refuse_unless_plain(function)

        @functools.wraps(function)
        def counted(*arguments: Any, **keywords: Any) -> Any:
            with self:
                return function(*arguments, **keywords)

        return cast(Function, counted)


class Regions:
    """Counts named regions in each thread that enters them.

    >>> regions = Regions("page-faults:u")
    >>> with regions("solve"):
    ...     pass
    >>> regions.report()["solve"].calls
    1

    With no event and no metric, `LIBPFM_REGION_EVENTS` and `LIBPFM_REGION_METRICS` choose, or else it counts what
    `pfm stat` does.
    """

    def __init__(
        self,
        events: Names | None = None,
        metrics: Names | None = None,
        *,
        levels: Levels = Levels.DEFAULT,
        host: Host | None = None,
    ) -> None:
        if events is None and metrics is None:
            events, metrics = (os.environ.get(f"LIBPFM_REGION_{name}", "").strip() for name in ("EVENTS", "METRICS"))
        self._native = _native.Regions(host_of(host)._machine, as_list(events), ",".join(as_list(metrics)), levels)
        warn(self._native.warnings)

    def __call__(self, name: str) -> Region:
        """Return the region of this name, for `with` or as a decorator."""
        if not isinstance(name, str):
            raise InvalidError('a region needs a name, as in @regions("solve")')
        return Region(self._native, name)

    def begin(self, name: str) -> None:
        """Begin a region in this thread."""
        self._native.begin(name)

    def end(self, name: str) -> None:
        """End it. An end that matches no begin is an error, and loses nothing."""
        self._native.end(name)

    def report(self) -> Report:
        """Return the totals so far, over every thread."""
        return Report(*self._native.report())
