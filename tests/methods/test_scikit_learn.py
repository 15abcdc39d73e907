"""Methods as scikit-learn's users expect its estimators to be."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer
from sklearn.utils.estimator_checks import check_estimator

from splh_bench import SPLH, evaluate, load_model, save_model
from splh_bench.baselines.hcoh import HCOH
from splh_bench.errors import InputError
from tests.helpers import clusters
from tests.methods.test_contract import METHODS, build

X, Y = clusters(300, 4, 3)
FRAME = pd.DataFrame(X, columns=list("abcd"))


@pytest.mark.parametrize("name", [*METHODS, "anchored"])
def test_scikit_learns_own_checks(name):
    method = build("hcoh", anchors=10) if name == "anchored" else build(name)
    if name.startswith(("sketchhash", "itq", "ohweu")):  # no more bits than the checks' features
        method.set_params(n_bits=1)
    diverges = {"check_fit_idempotent": "its features are near 100, and exp(−wᵀx) overflows"}
    excused = diverges if name == "osh_released" else {}
    check_estimator(method, expected_failed_checks=excused, on_skip=None)


def test_a_method_works_in_a_pipeline():
    with pytest.raises(NotFittedError):
        SPLH().transform(X)
    codes = make_pipeline(Normalizer(), SPLH(n_bits=12, random_state=0)).fit_transform(X, Y)
    assert (codes.dtype, codes.shape) == (bool, (300, 12))
    assert evaluate(codes, codes, Y, Y).map > 0.5


def test_data_frames_come_in_and_go_out():
    model = SPLH(2, random_state=0).set_output(transform="pandas")
    codes = model.fit_transform(FRAME.astype("Float64"), pd.Series(Y, dtype="Int64"))
    assert list(codes.columns) == ["splh0", "splh1"]
    assert_array_equal(codes, SPLH(2, random_state=0).fit_transform(X, Y))
    with pytest.raises(InputError, match="row 7"):
        model.fit(FRAME.astype("Float64").mask(X[7, 1] == FRAME), Y)


def test_columns_in_another_order_are_refused_also_after_loading():
    save_model(model := SPLH().fit(FRAME, Y), "model.npz")
    for fitted in (model, load_model("model.npz")):
        assert_array_equal(fitted.transform(FRAME), model.transform(FRAME))
        for call in (fitted.transform, lambda frame, fitted=fitted: fitted.partial_fit(frame, Y)):
            with pytest.raises(InputError, match="same order"):
                call(FRAME[list("dcba")])


def test_fit_keeps_a_parameter_whose_name_ends_in_an_underscore():
    @dataclass(eq=False, kw_only=True)
    class Decayed(HCOH):
        lambda_: float = 1.0

    model = Decayed(lambda_=0.5).fit(X, Y).fit(X[:, :2], Y)
    assert (model.lambda_, model.n_features_in_) == (0.5, 2)
    assert np.shape(model.W_) == (2, 32)
