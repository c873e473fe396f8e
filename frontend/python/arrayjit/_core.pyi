import os
from collections.abc import Callable, Sequence
from typing import Any, Generic, Literal, Self, TypeVar, final

from ._methods import Methods
from ._types import ArrayLike, DType, DTypeLike

_R = TypeVar("_R", covariant=True)

version: str
max_rank: int

@final
class Array(Methods):
    @property
    def dtype(self) -> DType: ...
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def ndim(self) -> int: ...
    @property
    def size(self) -> int: ...
    @property
    def device(self) -> Device: ...
    def item(self) -> Any: ...
    def __copy__(self) -> Array: ...
    def __getitem__(self, key: object, /) -> Array: ...
    def __setitem__(self, key: object, value: ArrayLike, /) -> None: ...
    def __neg__(self, /) -> Array: ...
    def __pos__(self, /) -> Array: ...
    def __abs__(self, /) -> Array: ...
    def __invert__(self, /) -> Array: ...
    def __eq__(self, other: ArrayLike, /) -> Array: ...  # type: ignore[override]
    def __ne__(self, other: ArrayLike, /) -> Array: ...  # type: ignore[override]
    def __lt__(self, other: ArrayLike, /) -> Array: ...
    def __le__(self, other: ArrayLike, /) -> Array: ...
    def __gt__(self, other: ArrayLike, /) -> Array: ...
    def __ge__(self, other: ArrayLike, /) -> Array: ...
    def __add__(self, other: ArrayLike, /) -> Array: ...
    def __radd__(self, other: ArrayLike, /) -> Array: ...
    def __iadd__(self, other: ArrayLike, /) -> Self: ...
    def __sub__(self, other: ArrayLike, /) -> Array: ...
    def __rsub__(self, other: ArrayLike, /) -> Array: ...
    def __isub__(self, other: ArrayLike, /) -> Self: ...
    def __mul__(self, other: ArrayLike, /) -> Array: ...
    def __rmul__(self, other: ArrayLike, /) -> Array: ...
    def __imul__(self, other: ArrayLike, /) -> Self: ...
    def __truediv__(self, other: ArrayLike, /) -> Array: ...
    def __rtruediv__(self, other: ArrayLike, /) -> Array: ...
    def __itruediv__(self, other: ArrayLike, /) -> Self: ...
    def __floordiv__(self, other: ArrayLike, /) -> Array: ...
    def __rfloordiv__(self, other: ArrayLike, /) -> Array: ...
    def __ifloordiv__(self, other: ArrayLike, /) -> Self: ...
    def __mod__(self, other: ArrayLike, /) -> Array: ...
    def __rmod__(self, other: ArrayLike, /) -> Array: ...
    def __imod__(self, other: ArrayLike, /) -> Self: ...
    def __pow__(self, other: ArrayLike, /) -> Array: ...
    def __rpow__(self, other: ArrayLike, /) -> Array: ...
    def __ipow__(self, other: ArrayLike, /) -> Self: ...
    def __matmul__(self, other: ArrayLike, /) -> Array: ...
    def __rmatmul__(self, other: ArrayLike, /) -> Array: ...
    def __imatmul__(self, other: ArrayLike, /) -> Self: ...
    def __and__(self, other: ArrayLike, /) -> Array: ...
    def __rand__(self, other: ArrayLike, /) -> Array: ...
    def __iand__(self, other: ArrayLike, /) -> Self: ...
    def __or__(self, other: ArrayLike, /) -> Array: ...
    def __ror__(self, other: ArrayLike, /) -> Array: ...
    def __ior__(self, other: ArrayLike, /) -> Self: ...
    def __xor__(self, other: ArrayLike, /) -> Array: ...
    def __rxor__(self, other: ArrayLike, /) -> Array: ...
    def __ixor__(self, other: ArrayLike, /) -> Self: ...
    def __lshift__(self, other: ArrayLike, /) -> Array: ...
    def __rlshift__(self, other: ArrayLike, /) -> Array: ...
    def __ilshift__(self, other: ArrayLike, /) -> Self: ...
    def __rshift__(self, other: ArrayLike, /) -> Array: ...
    def __rrshift__(self, other: ArrayLike, /) -> Array: ...
    def __irshift__(self, other: ArrayLike, /) -> Self: ...

class Device:
    @property
    def is_gpu(self) -> bool: ...
    @property
    def index(self) -> int: ...

class Dim:
    def __index__(self) -> int: ...

class spec:
    def __init__(self, dtype: DTypeLike, shape: Sequence[int | str]) -> None: ...

class target:
    @staticmethod
    def cpu(name: str = "host") -> target: ...
    @staticmethod
    def cuda(name: str) -> target: ...

class Lowered:
    def text(
        self, stage: Literal["graph", "optimized", "fused", "mlir", "llvm", "assembly"] = "graph"
    ) -> str: ...
    def kernel_count(self) -> int: ...
    def workspace_bytes(self) -> int: ...
    def write_html(self, file: str | os.PathLike[str], /) -> None: ...

class Function(Generic[_R]):
    def __init__(
        self, positions: list[int], names: list[str], signature: Sequence[spec | None] | None, /
    ) -> None: ...
    def __call__(self, *args: Any, **kwargs: Any) -> _R: ...
    def __get__(self, instance: object, owner: type | None = None, /) -> Self: ...
    def lower(self, *args: Any, **kwargs: Any) -> Lowered: ...
    def lower_for(self, processor: target, /, *args: Any, **kwargs: Any) -> Lowered: ...

# The rest is private. Each function takes its C++ arguments.
_Array = Callable[..., Array]
alias: _Array
all: _Array
allclose: _Array
angle: _Array
any: _Array
arange: _Array
arange_of_sizes: _Array
argmax: _Array
argmin: _Array
argsort: _Array
array_equal: _Array
asarray: _Array
astype: _Array
at_add: _Array
at_get: _Array
at_max: _Array
at_min: _Array
at_multiply: _Array
at_set: _Array
at_subtract: _Array
avg_pool1d: _Array
avg_pool2d: _Array
bernoulli: _Array
bits_of_bfloat16: _Array
broadcast_to: _Array
categorical: _Array
choice: _Array
cholesky: _Array
clip: _Array
concat: _Array
conj: _Array
conv1d: _Array
conv2d: _Array
copy: _Array
count_nonzero: _Array
cross: _Array
cumprod: _Array
cumsum: _Array
cumulative_prod: _Array
cumulative_sum: _Array
det: _Array
diag: _Array
diagonal: _Array
diff: _Array
dot: _Array
dynamic_slice: _Array
dynamic_update_slice: _Array
eigvals: _Array
eigvalsh: _Array
einsum: _Array
empty: _Array
empty_like: _Array
expand_dims: _Array
eye: _Array
flip: _Array
fold_in: _Array
full: _Array
full_like: _Array
hstack: _Array
imag: _Array
interp: _Array
inv: _Array
isclose: _Array
isin: _Array
key: _Array
kron: _Array
linspace: _Array
load: _Array
log_softmax: _Array
logsumexp: _Array
matmul: _Array
matrix_norm: _Array
matrix_power: _Array
matrix_rank: _Array
matrix_transpose: _Array
max: _Array
max_pool1d: _Array
max_pool2d: _Array
mean: _Array
median: _Array
min: _Array
moveaxis: _Array
nan_to_num: _Array
nanmax: _Array
nanmean: _Array
nanmin: _Array
nansum: _Array
norm: _Array
normal: _Array
one_hot: _Array
ones: _Array
ones_like: _Array
outer: _Array
pad: _Array
pad_with: _Array
permutation: _Array
permute_dims: _Array
pinv: _Array
prod: _Array
ptp: _Array
quantile: _Array
randint: _Array
real: _Array
repeat: _Array
require_no_derivative: _Array
reshape: _Array
roll: _Array
round: _Array
save: _Array
searchsorted: _Array
sliding_window_view: _Array
softmax: _Array
solve: _Array
solve_triangular: _Array
sort: _Array
split_key: _Array
squeeze: _Array
stack: _Array
std: _Array
stop_gradient: _Array
sum: _Array
svdvals: _Array
swapaxes: _Array
synchronize: _Array
take: _Array
take_along_axis: _Array
tensordot: _Array
tensordot_over: _Array
tile: _Array
to_device: _Array
trace: _Array
tril: _Array
triu: _Array
uniform: _Array
unique: _Array
unique_values: _Array
unshared: _Array
var: _Array
vecdot: _Array
vector_norm: _Array
vstack: _Array
where: _Array
zeros: _Array
zeros_like: _Array

_Arrays = Callable[..., tuple[Array, ...]]
broadcast_arrays: _Arrays
checkpoint: _Arrays
custom_jvp: _Arrays
custom_vjp: _Arrays
divmod: _Arrays
eig: _Arrays
eigh: _Arrays
fori_loop: _Arrays
grad: _Arrays
jvp: _Arrays
lstsq: _Arrays
meshgrid: _Arrays
nonzero: _Arrays
qr: _Arrays
scan: _Arrays
slogdet: _Arrays
split_at: _Arrays
split_into: _Arrays
svd: _Arrays
switch: _Arrays
top_k: _Arrays
unique_all: _Arrays
unique_counts: _Arrays
unique_inverse: _Arrays
unstack: _Arrays
vmap: _Arrays
while_loop: _Arrays
can_cast: Callable[..., bool]
is_borrowed: Callable[..., bool]
is_leaf: Callable[..., bool]
is_weak: Callable[..., bool]
isdtype: Callable[..., bool]
Library: Callable[..., Any]
counters: Callable[..., Any]
default_float_scope: Callable[..., Any]
device_scope: Callable[..., Any]
finfo: Callable[..., Any]
iinfo: Callable[..., Any]
map_leaves: Callable[..., Any]
promotion_scope: Callable[..., Any]
to_dlpack: Callable[..., Any]
vjp: Callable[..., Any]
broadcast_shapes: Callable[..., tuple[int, ...]]
cpu: Callable[[], Device]
cuda: Callable[[int], Device]
default_float: Callable[[], DType]
devices: Callable[[], tuple[Device, ...]]
paths: Callable[[Any, str], tuple[str, ...]]
result_type: Callable[..., DType]
