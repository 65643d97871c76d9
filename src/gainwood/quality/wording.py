"""A `Quality` in plain sentences."""

from gainwood.quality.results import Quality, Score
from gainwood.words.values import show_estimate, show_rows, show_share, show_value


def summary(quality: Quality) -> list[str]:
    """Give each score with its interval and its baseline, a sentence each."""
    sentences = [_score_sentence(score) for score in quality.scores]
    if quality.r2 is not None:
        sentences.append(f"R² {quality.r2:.3f}.")
    return sentences


def method(quality: Quality) -> str:
    """Say which rows the scores come from."""
    rows = show_rows(quality.rows)
    if quality.method == "cross-validation":
        return f"{quality.folds}-fold cross-validation on {rows}"
    if quality.method == "hold-out":
        return f"{rows} held out from a tree fitted on {quality.training_rows:,} others"
    return rows


def cautions(quality: Quality) -> list[str]:
    """Give the reasons, if any, not to trust the tree."""
    sentences = []
    if quality.verdict == "no better":
        sentences.append(f"The tree does not beat {_baseline(quality.scores[0])}.")
    elif quality.verdict == "unclear":
        sentences.append(
            f"The tree does not clearly beat {_baseline(quality.scores[0])}: its lead could be "
            "chance."
        )
    sentences.extend(
        f"The column “{show_value(leak.column)}” looks like a leak of the target: nearly "
        "alone, it makes the tree nearly perfect. If it is not known before the outcome, leave it "
        "out."
        for leak in quality.leaks
    )
    return sentences


def figure(score: Score, value: float) -> str:
    """Write one of a score's values to the precision that it deserves."""
    return show_share(value) if score.name == "accuracy" else show_estimate(value)


def _baseline(score: Score) -> str:
    if score.name == "rmse":
        mean = show_estimate(float(score.baseline_answer or 0), score.baseline)
        return f"always answering the mean ({mean})"
    return f"always answering “{show_value(score.baseline_answer)}”"


def _score_sentence(score: Score) -> str:
    name = {"accuracy": "Accuracy", "cost": "Cost per row", "rmse": "RMSE"}[score.name]
    value, low, high = (
        figure(score, v) for v in (score.tree.value, score.tree.low, score.tree.high)
    )
    return (
        f"{name} {value} (95% interval {low} to {high}), against "
        f"{figure(score, score.baseline)} for {_baseline(score)}."
    )
