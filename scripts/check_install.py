"""Install into a clean environment outside the checkout, and run the main job there.

The argument is a folder with one wheel, or anything that pip installs.
"""

import subprocess
import sys
import tempfile
import venv
from pathlib import Path

JOB = """
import mesostruct as ms
sums = ms.disks.structural_sums(ms.disks.random_walk(256, 0.5, samples=4, rng=0))
assert sums.shape == (4, 575) and abs(sums["e_2_re"].mean() - 3.14) < 0.3
ms.aggregates.estimate_stickiness(ms.aggregates.dla(1000, rng=0))
print("installed and working:", ms.__version__)
"""

source = sys.argv[1]
if Path(source).is_dir():
    (source,) = Path(source).glob("*.whl")
with tempfile.TemporaryDirectory() as folder:
    venv.create(folder, with_pip=True)
    python = Path(folder, "Scripts" if sys.platform == "win32" else "bin", "python")
    subprocess.run([python, "-m", "pip", "install", "--quiet", "--no-compile", source], check=True)
    subprocess.run([python, "-c", JOB], check=True, cwd=folder)
