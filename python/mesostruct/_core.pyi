from collections.abc import Sequence
from typing import Self, final

from ._runtime import Report
from ._samples import Batch
from ._types import Complexes, Floats, Ints

_Streams = tuple[int, Ints]

__version__: str

class Refusal(ValueError): ...

def set_threads(threads: int) -> None: ...
def get_threads() -> int: ...
def simd_width() -> int: ...
def group(keys: Ints) -> tuple[Ints, Ints | None]: ...
def repeated(ids: Ints, offsets: Ints) -> int | None: ...

# lattice

def lattice_sums(edges: Floats, order: int, report: Report) -> Complexes: ...
def eisenstein(edges: Floats, n: int, z: Complexes, report: Report) -> Complexes: ...
def weierstrass(edges: Floats, derivative: bool, z: Complexes, report: Report) -> Complexes: ...

# disks

@final
class Plan:
    def __new__(cls, orders: Sequence[Sequence[int]]) -> Self: ...

def multi_orders(family: str, q: int) -> list[list[int]]: ...
def structural_sums(
    batch: Batch, plan: Plan, parts: list[str], overlaps: str, report: Report
) -> Floats: ...
def irregularity(batch: Batch, overlaps: str, report: Report) -> Floats: ...
def disk_summary(batch: Batch, report: Report) -> Floats: ...
def rsa(
    draws: _Streams,
    edges: Floats,
    n: int,
    concentration: float,
    radii: str | Floats,
    shape: tuple[Floats, Floats] | None,
    report: Report,
) -> Floats: ...
def poisson(draws: _Streams, edges: Floats, n: int, report: Report) -> Floats: ...
def disk_array(
    hexagonal: bool, n: int, concentration: float, edges: Floats | None
) -> tuple[Floats, list[list[float]]]: ...
def random_walk(
    draws: _Streams,
    edges: Floats,
    n: int,
    concentration: float,
    radii: str | Floats,
    start: str,
    step: str,
    cycles: list[int],
    report: Report,
) -> Floats: ...
def random_walk_from(
    draws: _Streams, batch: Batch, step: str, cycles: list[int], report: Report
) -> Floats: ...
