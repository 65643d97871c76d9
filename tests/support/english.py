"""Finding English that is left in Russian or Chinese output.

Fit on `table(lang)`, which has no Latin letters, and assert `english_words(output) == []`.
"""

import datetime as dt
import html
import re

import numpy as np
import polars as pl

# Names and symbols that every language writes in Latin letters.
INTERNATIONAL = {"gainwood", "ID", "CART", "AUC", "ROC", "KS", "PSI", "RMSE", "MAE", "log", "ln"}
_WORDS = {
    "ru": (
        "размер",
        "возраст",
        "город",
        "флаг",
        "срок",
        "исход",
        "Омск Тула Уфа Чита",
        "да нет ждём",
    ),
    "zh": ("大小", "年龄", "城市", "标记", "期限", "结果", "北京 上海 广州 成都", "是 否 待定"),
}


def english_words(text, allowed=()):
    """The distinct words of two or more Latin letters, but for `allowed` ones and options."""
    words = re.findall("[A-Za-z]{2,}", re.sub(r"(?<![\w-])--[a-z][a-z-]*", "", text))
    return sorted(set(words) - INTERNATIONAL - set(allowed))


def visible_text(markup):
    """What a reader of SVG or HTML sees or hears, without tags, scripts and styles."""
    markup = re.sub(r"(?s)<(script|style)\b.*?</\1>", " ", markup)
    spoken = re.findall(r'\b(?:title|alt|aria-label|placeholder)="([^"]*)"', markup)
    return html.unescape(" ".join([re.sub("<[^>]*>", " ", markup), *spoken]))


def table(lang, n_classes=2, n_rows=300):
    """X and y, with numbers, categories, durations and gaps. `n_classes=0` gives amounts."""
    size, age, town, flag, span, target, towns, labels = _WORDS[lang]
    rng = np.random.default_rng(0)
    columns = {
        size: rng.normal(size=n_rows).round(2),
        age: rng.integers(18, 80, n_rows),
        town: rng.choice(towns.split(), n_rows),
        flag: rng.integers(0, 2, n_rows),
    }
    days = rng.integers(1, 9, n_rows)
    score = columns[size] + (columns[age] > 40) + 2 * (columns[town] < sorted(towns.split())[2])
    score += 2 * columns[flag] + 2 * (days > 4) + rng.normal(size=n_rows) / 2
    columns[size][rng.random(n_rows) < 0.1] = np.nan
    X = pl.DataFrame({**columns, span: [dt.timedelta(int(count)) for count in days]})
    if not n_classes:
        return X, pl.Series(target, score)
    cuts = np.quantile(score, [0.3, 0.7][: n_classes - 1])
    return X, pl.Series(target, np.array(labels.split())[np.searchsorted(cuts, score)])
