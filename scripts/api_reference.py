"""Write docs/api.md from the public signatures and docstrings."""

import inspect
from pathlib import Path

import mesostruct as ms

MODULES = [
    "lattice",
    "disks",
    "aggregates",
    "networks",
    "directions",
    "spheres",
    "learn",
    "plot",
    "datasets",
]
PAGE = Path(__file__).parents[1] / "docs" / "api.md"


def entry(name, member):
    signature = inspect.signature(member)
    bare = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
    shown = signature.replace(parameters=bare, return_annotation=signature.empty)
    summary = " ".join(inspect.getdoc(member).split("\n\n")[0].split())
    return f"- **`{name}`**`{shown}`  \n  {summary}"


def page():
    lines = [
        "# API reference",
        "",
        "`help()` on a name gives its arguments, formulas and limits in full.",
    ]
    for module in [ms, *(getattr(ms, name) for name in MODULES)]:
        members = {name: getattr(module, name) for name in sorted(module.__all__)}
        lines += ["", f"## `{module.__name__.replace('mesostruct', 'ms')}`", ""]
        lines += [entry(name, member) for name, member in members.items() if callable(member)]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
