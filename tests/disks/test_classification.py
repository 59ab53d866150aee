import pickle

import mesostruct as ms
import numpy as np
import polars as pl
import pytest
from mesostruct.reproduce import disks, shapes
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline


@pytest.fixture(scope="module")
def table():
    return disks.nine_classes(50, rng=0)


@pytest.fixture(scope="module")
def sums(table):
    return ms.disks.structural_sums(table)


@pytest.fixture(scope="module")
def two():
    walks = {
        s: ms.disks.random_walk(128, 0.5, step=s, samples=9, rng=1) for s in ("centered", "edges")
    }
    return ms.nest(ms.concat(walks))


def test_mean_irregularity_is_the_published(table):
    means = ms.disks.irregularity(table).group_by("label").agg(pl.mean("irregularity"))
    assert dict(means.rows()) == pytest.approx(disks.IRREGULARITY, abs=0.12)


def test_naive_bayes_protocol(sums):
    found = ms.learn.accuracy_table(sums, parts="abs", orders=[1, 5, 10], rng=0)["accuracy"]
    assert found[0] < 0.2 < 0.55 < found[1] < 0.75 < 0.93 < found[2]
    best = ms.learn.pair_search(sums, rng=0)
    assert (best.height, best["q"][0]) == (36, 10)
    assert best.filter(p=3, q=8)["accuracy"][0] > 0.94
    matrix = ms.learn.confusion_matrix(sums, rng=0)["share"].to_numpy().reshape(9, 9)
    np.testing.assert_allclose(matrix.sum(axis=1), 1)
    assert matrix.diagonal().mean() > 0.93


def test_only_imaginary_parts_tell_mirror_images_apart():
    found = ms.learn.accuracy_table(
        shapes.ten_classes(100, 0), parts=["abs", "im"], orders=[10], rng=0
    )
    assert found["accuracy"][0] == pytest.approx(0.5, abs=0.05)
    assert found["accuracy"][1] >= 0.97


def test_default_classifier_beats_the_papers(table):
    report = dict(ms.learn.classification_report(table, train_size=4, rng=0)[:, :2].rows())
    assert report["default"] >= 0.99 > report["naive Bayes on |X_10|"]
    assert report["concentration alone"] == pytest.approx(1 / 9)


def test_the_report_exposes_a_difference_in_concentration():
    table = ms.concat({c: ms.disks.rsa(64, c, samples=6, rng=0) for c in (0.4, 0.42)})
    assert (
        ms.learn.classification_report(table).filter(model="concentration alone")["accuracy"][0]
        == 1
    )


def test_transformer_in_scikit_learn(two):
    pipeline = make_pipeline(ms.learn.StructuralSums(order=4), GaussianNB())
    assert cross_val_score(pipeline, two, two["label"], cv=3).mean() > 0.9
    search = GridSearchCV(pipeline, {"structuralsums__order": [1, 4]}, cv=3, n_jobs=2)
    model = pickle.loads(pickle.dumps(search.fit(two, two["label"])))
    assert model.best_params_ == {"structuralsums__order": 4}
    unlabelled = ms.disks.random_walk(64, 0.5, step="edges", samples=2, rng=9)
    assert model.predict(unlabelled).tolist() == ["edges"] * 2


@pytest.mark.parametrize("library", ["polars", "pandas"])
def test_set_output_holds_features_only(two, library):
    transformer = clone(ms.learn.StructuralSums(order=2, parts="re").set_output(transform=library))
    found = transformer.fit_transform(two)
    assert list(found.columns) == ["e_2_re", "e_2_2_re"]
    np.testing.assert_array_equal(found["e_2_re"], ms.disks.structural_sums(two)["e_2_re"])


def test_any_feature_function_plugs_in(two):
    names = clone(ms.learn.Features(ms.disks.summary, keep="lx")).fit(two).get_feature_names_out()
    assert names.tolist() == ["n", "concentration", "radius_mean", "polydispersity"]


def test_a_source_stays_on_one_side():
    walks = {k: ms.disks.random_walk(5, 0.3, cycles=[1, 2, 3], samples=6, rng=k) for k in (0, 1)}
    table = ms.concat(walks)
    sources = ms.nest(table)["source"].to_numpy()
    for train, test in ms.learn.splits(table, 4, rng=0) + ms.learn.folds(table, 3, rng=0):
        assert len(test) >= 12
        assert not set(sources[train]) & set(sources[test])
    with pytest.raises(ValueError, match="no sample from another source"):
        ms.learn.splits(table, 16)
