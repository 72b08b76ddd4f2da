"""Counting a block, a function, or whatever runs between `start` and `stop`."""

from __future__ import annotations

import functools
import inspect
import json
from collections.abc import Callable, Iterable
from typing import Any, Literal, TypeVar, cast

from . import _native
from ._counts import Counts, counts_of
from ._errors import InvalidError, warn
from ._host import Host, Levels, Names, as_list, host_of

Function = TypeVar("Function", bound=Callable[..., Any])


class Counters:
    """Open counters, which are stopped at first. As a context manager, it closes them at the end.

    They count the calling thread; or with `pid`, every thread of that process and all that they start; or with `cpus`,
    all that runs on those CPUs or on `"all"`. With no event and no metric, they count what `pfm stat` does.
    """

    def __init__(
        self,
        events: Names | None = None,
        metrics: Names | None = None,
        *,
        pid: int | None = None,
        cpus: Iterable[int] | Literal["all"] | None = None,
        levels: Levels = Levels.DEFAULT,
        host: Host | None = None,
    ) -> None:
        if pid is not None and cpus is not None:
            raise InvalidError("give pid or cpus, not both")
        numbers = None if cpus is None else [] if isinstance(cpus, str) else list(cpus)
        if numbers == [] and not (isinstance(cpus, str) and cpus == "all"):
            raise InvalidError('cpus must be "all", or the numbers of one or more CPUs')
        patterns = ",".join(as_list(metrics))
        self._native = _native.Counters(host_of(host)._machine, as_list(events), patterns, levels, pid, numbers)
        warn(self._native.warnings)
        # The first calls bring pages of code in, which must not count.
        self.start()
        self.stop()
        self.reset()

    def start(self) -> None:
        """Start counting, or go on."""
        self._native.start()

    def stop(self) -> None:
        """Stop counting. The counts stay."""
        self._native.stop()

    def reset(self) -> None:
        """Set the counts to zero."""
        self._native.reset()

    def read(self) -> Counts:
        """Return the counts so far."""
        return counts_of(self._fields())

    def close(self) -> None:
        """Give the descriptors back. This also happens when nothing refers to it any more."""
        self._native.close()

    def _fields(self) -> dict[str, Any]:
        return cast("dict[str, Any]", json.loads(self._native.read()))

    def __enter__(self) -> Counters:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class count:
    """Count a `with` block, or as a decorator each call of a function. The arguments are those of `Counters`.

    >>> with count("page-faults:u") as counts:
    ...     pass
    >>> list(counts)
    ['page-faults:u']

    A decorated function has the counts of its last call in its attribute `counts`. For totals, use `Regions`.
    """

    def __init__(
        self,
        events: Names | None = None,
        metrics: Names | None = None,
        *,
        pid: int | None = None,
        cpus: Iterable[int] | Literal["all"] | None = None,
        levels: Levels = Levels.DEFAULT,
        host: Host | None = None,
    ) -> None:
        if callable(events):
            raise InvalidError("as a decorator, count needs its brackets: @count()")
        kept = cpus if cpus is None or isinstance(cpus, str) else list(cpus)
        self._options: dict[str, Any] = {"pid": pid, "cpus": kept, "levels": levels, "host": host_of(host)}
        self._names = as_list(events), as_list(metrics)
        self._open: tuple[Counters, Counts] | None = None

    def __enter__(self) -> Counts:
        if self._open is not None:
            raise InvalidError("this count is already in use; make one for each block")
        counters = Counters(*self._names, **self._options)
        counts = Counts(counters._fields)
        self._open = counters, counts
        counters.start()
        return counts

    def __exit__(self, *exception: object) -> None:
        if self._open is None:
            return
        (counters, counts), self._open = self._open, None
        try:
            counters.stop()
            counts._read = counters.read()._read
        finally:
            counters.close()

    def __call__(self, function: Function) -> Function:
        """Decorate a function."""
        refuse_unless_plain(function)

        @functools.wraps(function)
        def counted(*arguments: Any, **keywords: Any) -> Any:
            with count(*self._names, **self._options) as counts:
                try:
                    return function(*arguments, **keywords)
                finally:
                    counted.__dict__["counts"] = counts

        counted.__dict__["counts"] = None
        return cast(Function, counted)


def refuse_unless_plain(function: Callable[..., Any]) -> None:
    """Refuse a function whose call returns before its work is done, which would count next to nothing."""
    kinds = inspect.iscoroutinefunction, inspect.isgeneratorfunction, inspect.isasyncgenfunction
    if any(is_of_kind(function) for is_of_kind in kinds):
        raise InvalidError("a generator or coroutine does its work after its call; count the block that runs it")
