import numpy as np
import pandas as pd
import pytest

import crowdbench as cb
from crowdbench.testing import crowds
from support import aggregate, create

classification = pytest.importorskip("crowdkit.aggregation.classification")
pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.mark.parametrize("method", classification.__all__)
def test_every_class_can_be_entered(method):
    crowd = crowds.ordinary(2)
    arguments = ",arguments=n_iter=3" if method in ("GLAD", "MACE", "MMSR") else ""
    result = aggregate(f"crowd-kit:method={method}{arguments}", crowd)
    assert (result.probabilities.argmax(1) == crowd.vote_shares().argmax(1)).mean() > 0.8


def test_it_gives_the_packages_own_probabilities_and_ours_agree():
    crowd = crowds.ordinary(3)
    table = pd.DataFrame({"task": crowd.item, "worker": crowd.worker, "label": crowd.label})
    theirs = classification.DawidSkene(50, tol=-np.inf).fit_predict_proba(table)[[0, 1, 2]]
    entered = aggregate("crowd-kit:method=DawidSkene,arguments=n_iter=50+tol=-1e9", crowd)
    np.testing.assert_allclose(entered.probabilities, theirs, atol=1e-9)
    ours = aggregate("dawid-skene:iterations=50,tolerance=0,smoothing=1e-10", crowd)
    np.testing.assert_allclose(ours.probabilities, theirs, atol=1e-3)


def test_items_and_classes_without_answers_keep_their_place():
    result = aggregate("crowd-kit:method=MajorityVote", crowds.from_text("cc .. ac"))
    np.testing.assert_allclose(result.probabilities, [[0, 0, 1], [1 / 3] * 3, [0.5, 0, 0.5]])


def test_a_misspelt_class_gets_the_nearest():
    with pytest.raises(cb.InputError, match="Nearest: DawidSkene"):
        create("aggregator", "crowd-kit:method=DavidSkene")
