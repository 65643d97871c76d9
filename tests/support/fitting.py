"""Learning a `Tree` from a table as a user holds it, without an estimator."""

from gainwood.learn import learn_tree
from gainwood.runtime.threads import thread_count
from gainwood.table.encode import encode_training


def fit_tree(X, y, settings, sample_weight=None, *, n_jobs=None, progress=None):
    training = encode_training(
        X, y, sample_weight, categorical=settings.categorical, task=settings.task
    )
    return learn_tree(training, settings, thread_count(n_jobs), progress)
