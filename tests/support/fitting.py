"""Learning a `Tree` from a table as a user holds it, without an estimator."""

from gainwood.learn import learn_tree
from gainwood.runtime.threads import thread_count
from gainwood.table.encode import encode_training
from gainwood.table.ordering import with_orders


def fit_tree(X, y, settings, sample_weight=None, *, n_jobs=None, progress=None):
    training = encode_training(
        X, y, sample_weight, categorical=settings.categorical, task=settings.task
    )
    return learn_tree(with_orders(training, settings, X), settings, thread_count(n_jobs), progress)
