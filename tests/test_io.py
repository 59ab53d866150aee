import gsd.hoomd
import mesostruct as ms
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from skimage import draw, measure

CLEAN = pl.DataFrame({"x": [1.5, 20.25, 3.0], "y": [4.0, 5.5, -6.125], "radius": [0.5, 1.0, 0.75]})
TEXT = "x,y,radius\n1.5,4.0,0.5\n20.25,5.5,1.0\n3.0,-6.125,0.75\n"
SAVED = {
    "tabs": TEXT.replace(",", "\t"),
    "spaces": TEXT.replace(",", "   "),
    "decimal commas": TEXT.replace(",", ";").replace(".", ","),
    "windows": "\ufeff" + TEXT.replace("\n", "\r\n"),
    "headers": TEXT.replace("x,y,radius", '" X (µm)", Y ,RADIUS'),
    "title and empty rows": "Run 7, sample 2\n\n" + TEXT.replace("\n", "\n,,\n"),
    "units": TEXT.replace("radius\n", "radius\nmm,mm,mm\n"),
    "index": ",x,y,radius\n0,1.5,4.0,0.5\n1,20.25,5.5,1.0\n2,3.0,-6.125,0.75\n",
}


@pytest.mark.parametrize("name", SAVED)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_text_as_people_save_it(name, encoding, tmp_path):
    (tmp_path / "a.CSV").write_bytes(
        SAVED[name].removeprefix("\ufeff" * (encoding == "utf-16")).encode(encoding)
    )
    assert_frame_equal(ms.read(tmp_path / "a.CSV"), CLEAN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("1,2\n3,4\n", "no header"),
        ("x,y\n1,5,2,5\n3,5,4,5\n", "no name"),
        ("x\ty\n1,250\t2\n3\t4\n", "thousands or decimals"),
        ("x,X,y\n1,2,3\n", "could each be 'x'"),
    ],
)
def test_what_is_ambiguous_names_its_cause(text, message, tmp_path):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(ValueError, match=message):
        ms.read(tmp_path / "a.csv")


def test_binary_formats(tmp_path):
    CLEAN.write_excel(tmp_path / "a.xlsx", position="B3")
    CLEAN.write_parquet(tmp_path / "a[1].parquet")
    CLEAN.write_ipc(tmp_path / "a.arrow")
    for path in tmp_path.iterdir():
        assert_frame_equal(ms.read(path), CLEAN, check_dtypes=False)
        path.write_bytes(b"junk")
        with pytest.raises(ValueError, match="cannot read a"):
            ms.read(path)


def test_imagej_and_regionprops(tmp_path):
    (tmp_path / "Results.csv").write_text(
        " ,Area,XM,YM,Feret\n1,314.159265,5,6,22\n2,78.539816,50,60,12\n"
    )
    assert ms.read(tmp_path / "Results.csv", scale=2)["x", "y", "radius"].row(0) == pytest.approx(
        (10, 12, 20)
    )
    assert ms.read(tmp_path / "Results.csv", columns={"feret": "diameter"})["radius"].to_list() == [
        11,
        6,
    ]
    image = np.zeros((60, 90), int)
    image[draw.disk((20, 60), 15)] = 1
    pl.DataFrame(
        measure.regionprops_table(image, properties=["label", "centroid", "area"])
    ).write_csv(tmp_path / "b.csv")
    assert ms.read(tmp_path / "b.csv")["id", "x", "y", "radius"].row(0) == pytest.approx(
        (1, 60, 20, 15), rel=0.01
    )


def test_gsd_tilts_become_lengths(tmp_path):
    frame = gsd.hoomd.Frame()
    frame.configuration.box = [2, 4, 8, 0.5, 0.25, -0.125]
    frame.particles.N, frame.particles.types, frame.particles.typeid = 2, ["A", "B"], [1, 0]
    with gsd.hoomd.open(tmp_path / "a.gsd", "w") as file:
        for frame.configuration.step in (0, 1):
            file.append(frame)
    assert ms.read(tmp_path / "a.gsd", scale=(1, 2, 3))[
        "sample", "species", "xy", "xz", "yz", "lz"
    ].row(2) == (1, "B", 2, 2, -2, 24)


@pytest.mark.parametrize(
    ("columns", "second"),
    [("x y z", "1.5 1 2"), ("xu yu zu", "3.5 1 -2"), ("xs ys zs", "0.5 0.5 0.5")],
)
def test_dump_coordinates(columns, second, tmp_path):
    head = "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS xy xz yz pp pp pp\n"
    head += "0 3 1\n0 2 0\n0 4 0\n"
    (tmp_path / "a.dump").write_text(
        f"{head}ITEM: ATOMS id type {columns}\n2 7 {second}\n1 1 0 0 0\n" * 2
    )
    row = ms.read(tmp_path / "a.dump").row(3, named=True)
    assert (row["sample"], row["species"], row["lx"], row["xy"]) == (1, 7, 2, 1)
    assert (row["x"] % 2, row["y"], row["z"] % 4) == pytest.approx((1.5, 1, 2))


@pytest.mark.parametrize("lz", [3.0, np.inf])
def test_xyz_round_trip(lz, tmp_path):
    table = ms.spheres.crystal("MgZn2", 1, noise=0.01, samples=2, rng=0).with_columns(
        lz=lz, cluster=pl.col("id") % 3
    )
    ms.write_xyz(table.with_columns(note=pl.lit("two words")), tmp_path / "a.xyz")
    assert_frame_equal(
        ms.read(tmp_path / "a.xyz").select(table.columns), table, check_dtypes=False, abs_tol=1e-7
    )
