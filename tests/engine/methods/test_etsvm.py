import numpy as np
import pytest
from sklearn.svm import SVC

from waypost_engine.methods.etsvm import fit_etsvm


def two_bands(seed):
    """Two long clusters with a gap between them, and two labels in each."""
    random, truth = np.random.default_rng(seed), np.arange(160) % 2 == 0
    points = random.normal(size=(160, 6)) * [1, 1, 1, 1, 1, 0.3]
    points[:, -1] += np.where(truth, 1.3, -1.3)
    return points[:4], truth[:4], points[4:], truth[4:]


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_without_a_penalty_on_the_unlabelled_it_is_an_svm(kernel):
    labelled, labels, unlabelled, _ = two_bands(0)
    expected = SVC(C=2, kernel=kernel).fit(labelled, labels).decision_function(unlabelled)
    machine, guessed = fit_etsvm(labelled, labels, unlabelled, c=2, c_star=0, kernel=kernel)
    assert machine.decision_function(unlabelled) == pytest.approx(expected)
    assert guessed.tolist() == (expected > 0).tolist()


def test_the_transductive_loop_tends_to_the_svm_as_the_penalty_vanishes():
    labelled, labels, unlabelled, _ = two_bands(1)
    expected = SVC(kernel="linear").fit(labelled, labels).decision_function(unlabelled)
    machine = fit_etsvm(labelled, labels, unlabelled, c_star=1e-8).machine
    assert machine.decision_function(unlabelled) == pytest.approx(expected, abs=0.01)


def test_it_beats_an_svm_with_few_labels_where_the_classes_are_clusters():
    plain, transductive = [], []
    for labelled, labels, unlabelled, truth in map(two_bands, range(12)):
        plain.append(SVC(kernel="linear").fit(labelled, labels).score(unlabelled, truth))
        transductive.append(fit_etsvm(labelled, labels, unlabelled).machine.score(unlabelled, truth))
    assert np.mean(transductive) > 0.97
    assert np.mean(transductive) > np.mean(plain) + 0.05


def test_the_guesses_keep_the_class_balance():
    labelled, labels, unlabelled, _ = two_bands(2)
    assert fit_etsvm(labelled, labels, unlabelled, positive_share=0.25).guessed.sum() == len(unlabelled) / 4


def test_labels_of_one_class_are_refused():
    with pytest.raises(ValueError, match="both classes"):
        fit_etsvm(np.eye(2), np.array([True, True]), np.eye(2))
