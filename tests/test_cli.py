import mesostruct as ms
import numpy as np
import polars as pl
import pytest
from mesostruct.cli import main
from mesostruct.reproduce import STUDIES
from skimage.io import imsave


@pytest.mark.parametrize("study", STUDIES)
def test_reproduce_prints_tables_and_saves_figures(study, tmp_path, capsys):
    assert main(["reproduce", study, "--quick", "--out", str(tmp_path)]) == 0
    assert len(capsys.readouterr().out.splitlines()) > 6
    assert len(list(tmp_path.glob(f"{study}_*.png"))) >= 1


def test_an_error_is_one_line(tmp_path, capsys):
    (tmp_path / "file").touch()
    assert main(["reproduce", "shapes", "--out", str(tmp_path / "file")]) == 1
    assert len(capsys.readouterr().err.splitlines()) == 1


@pytest.mark.parametrize(
    ("generator", "function"),
    [
        ("disks.rsa n=20 concentration=0.3", "disks.irregularity"),
        ("aggregates.dla n=50", "aggregates.features"),
        ("networks.barw size=[40,40]", "networks.features"),
        ("directions.watson n=50 kappa=2", 'directions.bingham --set vector=["x","y"]'),
        ("spheres.crystal structure=hcp cells=2", "spheres.summary --set neighbors={nearest=12}"),
    ],
)
def test_simulate_measure_and_plot(generator, function, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    simulate = f"simulate {generator} --samples 2 --seed 0 -o =a.csv".split()
    assert [main(simulate), main(simulate)] == [0, 1]
    assert main(f"features =a.csv =a.csv -f {function}".split()) == 0
    assert [line[:9] for line in capsys.readouterr().out.splitlines()[1:]] == [
        f"{k},'=a.csv" for k in range(4)
    ]
    assert main(["plot", "=a.csv", "-o", "a.png"]) == 0


def test_a_measured_table_needs_its_window(tmp_path, capsys):
    (tmp_path / "a.csv").write_text("X;Y;Diameter\n0,5;5;2\n9,6;5;2\n5;5;2\n")
    command = ["features", str(tmp_path / "a.csv"), "-f", "disks.summary"]
    assert [main(command), main([*command, "--window", "10", "10"])] == [1, 0]
    printed = capsys.readouterr()
    assert "--window" in printed.err
    assert printed.out.splitlines()[1].split(",")[1] == "2"


def test_values_are_as_in_python(capsys):
    for setting in ("lattice=False", "lattice=false"):
        assert main(["simulate", "aggregates.dla", "n=3", setting, "stickiness=.5"]) == 0
        assert "radius" in capsys.readouterr().out


def test_frames_as_samples(tmp_path, capsys):
    table = ms.disks.rsa(9, 0.25, samples=2, rng=0).rename({"sample": "frame"})
    table.write_csv(path := str(tmp_path / "a.csv"))
    assert main(["features", path, path, "-f", "disks.summary", "--set", "by=frame"]) == 0
    found = pl.read_csv(capsys.readouterr().out.encode())
    assert found["sample", "frame", "n"].rows() == [(0, 0, 9), (1, 1, 9), (2, 0, 9), (3, 1, 9)]


def test_rows_of_one_sample_stay_one_across_files(tmp_path, capsys):
    ms.disks.rsa(9, 0.25, rng=0).drop("sample").write_csv(path := str(tmp_path / "a.csv"))
    assert main(["features", path, path, "-f", "disks.conductivity", "--set", "ratio=[2,5]"]) == 0
    assert pl.read_csv(capsys.readouterr().out.encode())["sample"].to_list() == [0, 0, 1, 1]


def test_an_enlarged_picture_of_an_aggregate(tmp_path, capsys):
    image = ms.aggregates.to_image(ms.aggregates.dla(800, rng=0))
    imsave(path := str(tmp_path / "a.png"), np.kron(image, np.full((3, 3), 255, np.uint8)))
    assert main(["features", path, "-f", "aggregates.estimate_stickiness"]) == 0
    assert pl.read_csv(capsys.readouterr().out.encode())["high"][0] > 0.8
