"""The constants, structures and functions of the C interface."""

from ._attr import *
from ._constants import *
from ._functions import *
from ._structures import *
