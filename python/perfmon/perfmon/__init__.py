"""libpfm4's `perfmon` module, for the scripts that were written for it. New code should use `libpfm`."""

from . import perfmon_int as perfmon_int
from . import pmu as pmu
from . import session as session
from .perfmon_int import *
from .pmu import *
from .session import *
