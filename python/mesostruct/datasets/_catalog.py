"""The functions that a recipe or the command line may name. Nothing else can be run."""

import inspect
from collections.abc import Callable, Collection, Mapping
from typing import Any

from .. import aggregates, directions, disks, networks, spheres
from .._checks import suggestion
from ..directions._tests import Options


def _named(*functions: Callable[..., Any]) -> dict[str, Callable[..., Any]]:
    return {
        f"{function.__module__.split('.')[1]}.{function.__name__}": function
        for function in functions
    }


GENERATORS = _named(
    disks.random_walk,
    disks.rsa,
    disks.equilibrium,
    disks.poisson,
    disks.square_array,
    disks.hexagonal_array,
    aggregates.dla,
    networks.barw,
    directions.watson,
    directions.tight_frame,
    spheres.supraparticle,
    spheres.crystal,
    spheres.mackay,
)

# Each gives one row for a sample.
FEATURES = _named(
    disks.structural_sums,
    disks.irregularity,
    disks.summary,
    disks.conductivity,
    disks.conductivity_series,
    aggregates.features,
    aggregates.estimate_stickiness,
    networks.features,
    directions.summary,
    directions.frame_properties,
    directions.watson_fit,
    directions.rayleigh,
    directions.bingham,
    directions.uniformity,
    directions.kuiper,
    directions.watson_u2,
    directions.gine,
    directions.ajne,
    spheres.summary,
)

# Arguments that are objects in Python, and {name = value} tables in a recipe.
_OBJECTS: dict[str, Callable[..., Any]] = {
    "sann": lambda _: spheres.Sann(),
    "nearest": spheres.Nearest,
    "cutoff": spheres.Cutoff,
    "voronoi": spheres.Voronoi,
    "soft": lambda values: spheres.SoftWall(*values),
}
_OURS = {"table", "network", "samples", "rng", "progress", "simulations"}


def check_keys(given: Collection[str], known: Collection[str], what: str) -> None:
    """Refuse a key that is not `known`, and suggest the right one."""
    for key in given:
        if key not in known:
            raise ValueError(f"{what} has no {key!r}: {suggestion(str(key), known)}")


def check_call(
    name: str,
    arguments: Collection[str],
    catalog: Mapping[str, Callable[..., Any]],
    *,
    tables: bool = False,
) -> None:
    """Refuse a function that is not in the `catalog`, and arguments that it lacks or needs.

    Only users' own `tables` have keys to name.
    """
    check_keys([name], catalog, "mesostruct")
    parameters = inspect.signature(catalog[name]).parameters.values()
    known = {p.name for p in parameters if p.kind != p.VAR_KEYWORD}
    if any(p.kind == p.VAR_KEYWORD for p in parameters):
        known |= (
            Options.__optional_keys__
            if name.startswith("directions")
            else {"neighbors", "degrees", "k", "box"}
        )
    check_keys(arguments, sorted(known - _OURS - (set() if tables else {"by", "keep"})), name)
    for p in parameters:
        if p.default is p.empty and p.kind != p.VAR_KEYWORD and p.name not in {*arguments, *_OURS}:
            raise ValueError(f"{name} needs {p.name!r}")


def call(function: Callable[..., Any], *inputs: Any, **arguments: Any) -> Any:
    """Call a function of the catalog with arguments that are plain data, and without a bar."""
    for name, value in arguments.items():
        if isinstance(value, dict):
            check_keys(value or [""], _OBJECTS, name)
            arguments[name] = next(_OBJECTS[kind](options) for kind, options in value.items())
    if "progress" in inspect.signature(function).parameters:
        arguments.setdefault("progress", False)
    try:
        return function(*inputs, **arguments)
    except TypeError as error:
        raise ValueError(
            f"an argument of {function.__name__} has the wrong type: {error}"
        ) from error
