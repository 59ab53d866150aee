"""Package the core crate, and run a program outside the checkout that uses all five subjects."""

import shutil
import subprocess
import tarfile
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VERSION = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"]["version"]
MANIFEST = f"""
[package]
name = "outside"
edition = "2024"

[dependencies]
mesostruct = {{ path = "mesostruct-{VERSION}" }}
"""

package = ["cargo", "package", "--locked", "--allow-dirty", "--no-verify", "-p", "mesostruct"]
with tempfile.TemporaryDirectory() as folder:
    subprocess.run([*package, "--target-dir", folder], check=True, cwd=ROOT)
    with tarfile.open(Path(folder, f"package/mesostruct-{VERSION}.crate")) as archive:
        archive.extractall(folder, filter="data")
    crate = Path(folder, f"mesostruct-{VERSION}")
    Path(folder, "Cargo.toml").write_text(MANIFEST)
    Path(folder, "src").mkdir()
    shutil.copy(crate / "examples/five_subjects.rs", Path(folder, "src/main.rs"))
    shutil.copy(crate / "Cargo.lock", folder)
    subprocess.run(["cargo", "run"], check=True, cwd=folder)
