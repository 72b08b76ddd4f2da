"""The exceptions and the warning."""

from __future__ import annotations

import warnings
from collections.abc import Iterable


class Error(Exception):
    """Anything that the library or the kernel refuses."""

    code: int = 0
    """libpfm4's code, such as -4 for PFM_ERR_NOTFOUND."""
    nearest: tuple[str, ...] = ()
    """The names that were probably meant, the best first."""
    errno: int | None = None
    """The kernel's code, if the kernel refused."""

    @property
    def cause(self) -> str:
        """What is wrong, in a sentence."""
        return str(self)


class NotFoundError(Error, LookupError):
    """This host has no event, metric or PMU of that name."""


class InvalidError(Error, ValueError):
    """A umask, a modifier, a formula or an argument is wrong."""


class NotSupportedError(Error):
    """This host cannot do it, as when a virtual machine has no PMU or the user may not count."""


class MeasurementWarning(UserWarning):
    """Something may spoil the counts, or a part of what was asked for is left out."""


_BY_CODE = {-1: NotSupportedError, -4: NotFoundError, -7: Error}


def exception(code: int, message: str, nearest: list[str], errno: int | None) -> Error:
    """Make the exception for a failure of the extension, which calls this."""
    if nearest and nearest[0] not in message:
        message += f"; did you mean {' or '.join(nearest)}?"
    error = _BY_CODE.get(code, InvalidError)(message)
    error.code, error.nearest, error.errno = code, tuple(nearest), errno
    return error


def warn(messages: Iterable[str]) -> None:
    """Give each message as a warning of the caller's caller."""
    for message in dict.fromkeys(messages):
        warnings.warn(message, MeasurementWarning, stacklevel=3)
