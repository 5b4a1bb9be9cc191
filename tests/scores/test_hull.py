"""The hull and its metric, against slow independent answers."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.kernel_ridge import KernelRidge

from rejlib.scores import discriminant, metric
from rejlib.scores.hull import HullClassifier, hull
from rejlib.scores.points import Points


def slow_hull(z, rows, k=40, locality=0.003):
    """Put 1 - Σ v for the first weight, and solve for v by least squares."""
    nearest = np.argsort(((rows - z) ** 2).sum(axis=1))[:k]
    steps = rows[nearest] - z
    q = (steps**2).sum(axis=1)
    price = locality * len(q) / q.mean()
    A = np.vstack([steps.T, np.diag(q * np.sqrt(price))])
    v = np.linalg.lstsq(A[:, 1:] - A[:, :1], -A[:, 0])[0]
    weights = np.zeros(len(rows))
    weights[nearest] = np.r_[1 - v.sum(), v]
    return ((A @ weights[nearest]) ** 2).sum(), q.mean(), weights


@pytest.mark.parametrize("shape", [(1, 3), (7, 2), (30, 2), (30, 100)])
def test_the_hull_equals_least_squares(shape):
    rng = np.random.default_rng(0)
    rows, Z = rng.normal(size=shape), rng.normal(size=(20, shape[1]))
    steps = rng.normal(size=(20, 30, shape[1]))  # absent neighbours must not count
    steps[:, : len(rows)] = rows - Z[:, None]
    present = np.tile(np.arange(30) < len(rows), (20, 1))
    h, m, weights = hull(steps @ steps.transpose(0, 2, 1), present)
    expected = [slow_hull(z, rows)[:2] for z in Z]
    np.testing.assert_allclose(np.c_[h, m], expected, rtol=0.01)
    np.testing.assert_allclose(weights[:, : len(rows)].sum(axis=1), 1)


@pytest.mark.parametrize("n_classes", [1, 2, 8])
def test_the_class_and_the_score_follow_their_formulas(n_classes):
    rng, y = np.random.default_rng(0), np.arange(460) % n_classes
    X = rng.uniform(size=(n_classes, 5))[y] + rng.normal(0, 0.25, (460, 5))
    model = HullClassifier().fit(X[60:], y[60:])
    Z = model.metric_.points(X[:60]).dense.astype(float)
    known, y = model.metric_.points(X[60:]).dense.astype(float), y[60:]
    k = min(40, int(np.ceil(2.5 * np.sqrt(400 / n_classes))))
    codes, scores = [], []
    for z in Z:
        r = np.array([cdist([z], known[y == c]).min() ** 2 for c in range(n_classes)])
        code, r = r.argmin(), np.sort(r)
        if np.any(r[1:] < 2 * r[0]):
            code = np.bincount(y, slow_hull(z, known, locality=0.04)[2]).argmax()
        h, m, _ = slow_hull(z, known[y == code], k)
        d = model.discriminant_.distances(z[None], [code])[0]
        rivals = min(np.log(r[1:6]).sum(), model.cap_)
        own = len(r[1:6]) * np.log(m / np.sqrt(d))
        scores.append(0.1 * (own + rivals) - np.log(h))
        codes.append(code)
    assert model.predict(X[:60]).tolist() == codes
    np.testing.assert_allclose(model.scores(model.rebuild(X[:60])), scores, atol=0.02)


def test_fishers_axes_give_scikit_learns_distances(monkeypatch):
    monkeypatch.setattr(discriminant, "SHRINKAGE", 0)
    rng, y = np.random.default_rng(0), np.arange(300) % 3
    X = (rng.normal(size=(300, 6)) + np.eye(6)[y]) @ rng.normal(size=(6, 6))
    Z = LinearDiscriminantAnalysis().fit_transform(X, y)
    centres = np.array([Z[y == c].mean(axis=0) for c in range(3)])
    squares = ((Z - centres[y]) ** 2).sum(axis=1) / Z.var(axis=0).sum()

    fisher = discriminant.Discriminant(X, y, n_classes=4, basis=np.eye(6))
    floor = 0.5 * squares.mean()
    np.testing.assert_allclose(fisher.distances(X, y), squares + floor, rtol=1e-4)
    # The fourth class has no centre, so its rows count as usual.
    assert fisher.distances(X[:1], [3]) == pytest.approx(squares.mean() + floor)


def test_a_hidden_row_is_as_good_as_absent():
    X = np.random.default_rng(0).uniform(size=(20, 3))
    model, tags = HullClassifier().fit(X, np.zeros(20)), np.arange(20) // 5
    Z = model.metric_.points(X).dense.astype(float)
    expected = [slow_hull(Z[i], Z[tags != tags[i]], 12)[0] for i in range(20)]
    found = model.rebuild(X, hidden=(tags, tags)).h
    np.testing.assert_allclose(found, expected, rtol=0.01)


def test_slopes_equal_finite_differences_of_kernel_ridge():
    Z = np.random.default_rng(0).normal(size=(90, 4))
    indicators = np.eye(3)[np.arange(90) % 3]
    gamma = metric.SHARPNESS / cdist(Z, Z, "sqeuclidean").mean()
    ridge = KernelRidge(alpha=metric.RIDGE, kernel="rbf", gamma=gamma)
    f = ridge.fit(Z, indicators - 1 / 3).predict
    g = np.array([(f(Z + e) - f(Z - e)).ravel() / 2e-5 for e in 1e-5 * np.eye(4)])
    found = Z.T @ metric.slope_weights(Z @ Z.T, indicators) @ Z
    np.testing.assert_allclose(4 * gamma**2 * found, g @ g.T, rtol=1e-5)


@pytest.mark.parametrize("n_columns", [6, 100])
def test_the_metric_stretches_the_column_that_tells_classes_apart(n_columns):
    Z = np.random.default_rng(0).random((600, n_columns))
    learnt = metric.Metric(Z, (Z[:, 2] * 4) // 1, wide=False)
    ends = learnt.points(np.eye(n_columns + 1, n_columns)).dense
    lengths = np.linalg.norm(ends[:-1] - ends[-1], axis=1)
    assert lengths[2] > 2 * np.delete(lengths, 2).max()


def test_sparse_points_give_the_products_of_dense_ones():
    rng = np.random.default_rng(0)
    values = rng.random((40, 300), dtype="float32")
    sparse = csr_array(values * (rng.random(values.shape) < 0.05))
    dense = rng.normal(size=(40, 3)).astype("float32")
    points, whole = Points(dense, sparse), np.hstack([dense, sparse.toarray()])
    near = rng.integers(40, size=(40, 7))
    steps = whole[near] - whole[:, None]
    expected = steps @ steps.transpose(0, 2, 1)
    np.testing.assert_allclose(points.step_products(points, near), expected, atol=1e-4)
    ranking = points.ranking(points) + (whole**2).sum(axis=1, keepdims=True)
    np.testing.assert_allclose(ranking, cdist(whole, whole) ** 2, atol=0.01)
