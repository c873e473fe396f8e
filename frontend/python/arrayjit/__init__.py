"""arrayjit: a tracing JIT compiler for array programs, as an array API namespace."""

import math as _math
import pathlib as _pathlib

from . import _core, _methods
from . import linalg as linalg
from . import random as random
from ._compiling import *
from ._control_flow import *
from ._core import Array as Array
from ._core import Device as Device
from ._core import Dim as Dim
from ._core import Function as Function
from ._core import Lowered as Lowered
from ._core import spec as spec
from ._core import target as target
from ._creation import *
from ._dtypes import *
from ._dtypes import __array_namespace_info__ as __array_namespace_info__
from ._elementwise import *
from ._errors import *
from ._manipulation import *
from ._products import *
from ._settings import *
from ._sorting import *
from ._statistics import *
from ._transforms import *
from ._trees import tree_leaves as tree_leaves
from ._trees import tree_map as tree_map
from ._windows import *

__version__ = _core.version
__array_api_version__ = _methods.API_VERSION

e = _math.e
inf = _math.inf
nan = _math.nan
pi = _math.pi
newaxis = None


def cmake_dir() -> str:
    """The value of arrayjit_DIR for building a C++ extension against this package."""
    return str(_pathlib.Path(__file__).parent / "lib" / "cmake" / "arrayjit")
