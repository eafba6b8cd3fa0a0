import crowdbench as cb
from crowdbench.testing.crowds import from_text
from support import aggregate


def test_every_exported_name_loads_and_is_documented():
    assert sorted(cb._HOMES) == sorted(cb.__all__)
    assert all(getattr(cb, name).__doc__ for name in cb.__all__)


def test_a_method_without_features_never_meets_an_unanswered_item():
    class Plain(cb.Aggregator):
        def aggregate(self, crowd, rng):
            votes = crowd.vote_counts()
            return cb.Aggregation(votes / votes.sum(axis=1, keepdims=True))

    result = aggregate(Plain, from_text("aa .. bb"))
    assert result.probabilities.tolist() == [[1, 0], [0.5, 0.5], [0, 1]]
