import pickle

import mesostruct as ms
import numpy as np
import polars as pl
import pytest
from mesostruct.datasets._catalog import FEATURES
from mesostruct.learn._columns import feature_names
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score


def blobs(seed=0):
    generator, truth = np.random.default_rng(seed), np.repeat([0, 1, 2], [70, 50, 30])
    values = 8 * np.eye(6)[truth] + 8 * np.eye(6)[truth + 3] + generator.normal(size=(150, 6))
    columns = dict(
        zip(["q1", "q2", "q3", "w2", "w4", "w6"], (values * [1, 1e3, 1, 1, 1, 1]).T, strict=True)
    )
    return pl.DataFrame(
        {"id": range(150), "label": truth, "x": generator.normal(size=150), **columns}
    )


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"n_clusters": None},
        {"method": "kmeans", "scaling": "minmax"},
        {"method": "hierarchical", "scaling": ["standard", "block"]},
        {"embedding": "tsne", "scaling": ["standard", "norm"]},
        {"embedding": "umap"},
    ],
    ids=str,
)
def test_blobs_are_found_and_numbered_by_size(options):
    found = ms.learn.cluster(blobs(), **{"n_clusters": 3} | options)
    assert found.columns[:4] == ["id", "label", "cluster", "latent_0"]
    assert found["cluster"].to_list() == found["label"].to_list()


def test_a_fitted_model_labels_new_rows():
    model = pickle.loads(pickle.dumps(clone(ms.learn.Clusterer(3, n_components=2)).fit(blobs())))
    assert model.columns_ == ["q1", "q2", "q3", "w2", "w4", "w6"]
    assert model.predict(blobs(1)).tolist() == blobs()["label"].to_list()
    scaled = blobs().select(model.columns_).to_numpy()
    axes = np.linalg.svd((scaled - scaled.mean(0)) / scaled.std(0))[2][:2]
    np.testing.assert_allclose(np.abs(model.loadings().drop("feature")), np.abs(axes.T), atol=1e-9)


@pytest.mark.parametrize("scaling", ["norm", "block", "standard", "minmax"])
def test_zero_vectors_are_safe(scaling):
    features = blobs().with_columns(pl.col("^[qw].$") * (pl.col("id") > 3), w8=0.0)
    assert np.isfinite(ms.learn.embed(features, scaling=scaling).to_numpy()).all()


@pytest.mark.parametrize(
    ("kind", "activation", "bottleneck"),
    [("autoencoder", "relu", "sigmoid"), ("vae", "elu", "tanh"), ("avae", "gelu", "linear")],
)
def test_autoencoders(kind, activation, bottleneck):
    network = ms.learn.Autoencoder(
        2, kind=kind, activation=activation, bottleneck=bottleneck, steps=500
    )
    model = pickle.loads(pickle.dumps(ms.learn.Clusterer(3, embedding=network).fit(blobs())))
    assert model.embedding_[-1].loss_ < 0.3
    assert adjusted_rand_score(model.predict(blobs(1)), blobs()["label"]) > 0.9
    assert bottleneck == "linear" or np.abs(model.latent_).max() <= 1


def test_comparing_embeddings():
    table = ms.learn.compare_embeddings(blobs(), ["pca", "tsne"], truth="label", n_clusters=3)
    assert table["adjusted_rand"].to_list() == [1, 1]
    assert table["silhouette"].min() > 0.6 > table["davies_bouldin"].max()


@pytest.mark.filterwarnings("ignore:.*count as keys")
def test_keys_and_kept_columns_are_no_features():
    table = ms.disks.rsa(20, 0.3, samples=8, rng=0).with_columns(day=pl.col("sample") * 1.5)
    table = table.with_columns(image=pl.format("{}.tif", "sample"), heat=pl.col("day") ** 2)
    for measure, first in [
        (ms.disks.irregularity, "irregularity"),
        (ms.disks.summary, "concentration"),
        (ms.disks.nearest_neighbors, "distance"),
        (ms.spheres.psi, "psi6_re"),
    ]:
        found = measure(table.drop("sample"), by=["image", "day"], keep="heat")
        found = found.with_columns(own=np.arange(len(found)) / 2)
        assert ms.learn.Clusterer(2).fit(found).columns_[0] == first
        assert ms.learn.Clusterer(2).fit(found).columns_[-1] == "own"
        assert {"image", "day", "heat"} < set(ms.learn.cluster(found, n_clusters=2).columns)


@pytest.mark.parametrize("name", FEATURES)
def test_a_parameter_before_any_features_is_left_out_aloud(name):
    many, options = {"samples": 4, "rng": 0}, {"contrast": 0.5} if "conductivity" in name else {}
    if (subject := name.split(".")[0]) == "directions":
        options = {"vector": ("x", "y")}
    made = {
        "disks": lambda: ms.disks.rsa(20, 0.3, radii="uniform", **many),
        "aggregates": lambda: ms.aggregates.dla(500, **many),
        "networks": lambda: ms.networks.barw(size=(60, 60), **many),
        "directions": lambda: ms.directions.watson(30, 2, **many),
        "spheres": lambda: ms.spheres.crystal("fcc", 2, noise=0.1, **many),
    }[subject]()
    found = FEATURES[name](made, **options)
    with pytest.warns(UserWarning, match=r"\['heat'\] come before"):
        names = feature_names(found.clone().insert_column(1, pl.Series("heat", [0.5] * 4)))
    assert names == found.drop("stickiness", strict=False).select(pl.col(pl.Float64)).columns


def test_a_table_of_ones_own_keeps_all_its_features():
    names = ["area", "q1", "polydispersity", "fractal_dimension", "radius_of_gyration", "statistic"]
    assert feature_names(pl.DataFrame(dict.fromkeys(names, 1.0))) == names


def test_rounding_is_not_clustered():
    perfect = ms.spheres.bond_order(ms.spheres.crystal("fcc", 3))
    with pytest.raises(ValueError, match="rounding"):
        ms.learn.cluster(perfect, n_clusters=3)
    halves = np.arange(len(perfect)) % 2
    found = ms.learn.cluster(perfect.with_columns(own=halves / 1), n_clusters=2)
    assert len(set(zip(found["cluster"], halves, strict=True))) == 2


def test_the_objects_of_a_sample_count_once():
    table = ms.concat({k: ms.disks.rsa(30, 0.3 + k / 10, samples=3, rng=k) for k in range(2)})
    found = ms.learn.permutation_test(ms.disks.nearest_neighbors(table), permutations=999, rng=0)
    assert found["sources"][0] == 6
    assert found["p_value"][0] > 0.07
