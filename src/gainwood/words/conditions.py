"""A branch's condition in words."""

import datetime as dt
from collections.abc import Collection, Sequence

from gainwood.table.schema import Category, Column
from gainwood.tree.conditions import Condition
from gainwood.words.catalogue import messages, say
from gainwood.words.paths import Unlisted
from gainwood.words.values import show_number, show_value

# In a shortened group, which may be of free text: the mean and the most letters of a value.
_USUAL_LETTERS, _MOST_LETTERS = 20, 60


def describe(
    condition: Condition,
    *,
    with_name: bool = True,
    lang: str = "en",
    most_values: int | None = None,
) -> str:
    """Word a condition on one line, such as ``outlook = sunny`` or ``2 < age ≤ 7 or missing``.

    Parameters
    ----------
    condition : Condition
    with_name : bool
        False leaves out the column's name, for the label of an edge.
    lang : {"en", "ru", "zh"}
    most_values : int, optional
        Shorten a group of more categories than this.
    """
    wording: dict[str, str] = messages(lang, "conditions")
    name = show_value(condition.column.name)
    bare = "" if with_name else "_bare"
    if not condition.present:
        return wording["missing" + bare].format(name=name)
    values = _named_values(condition)
    if condition.column.ordered and values == condition.column.categories:
        values = None
    if values is None:
        if condition.above is None and condition.at_most is None:
            return wording["present" + bare].format(name=name)
        text = _range(condition, name if with_name else None, lang)
    elif len(values) == 1:
        is_measured = condition.categories is None
        text = show_ordered(values[0], lang) if is_measured else show_value(values[0])
        if with_name:
            text = f"{name} = {text}"
        elif text in (wording["missing_bare"], wording["present_bare"]):
            text = f'"{text}"'
    elif is_range_of_levels(condition):
        text = _levels(condition.column, values, name if with_name else None, lang)
    else:
        text = _list_values(values, lang=lang, most_values=most_values)
        if with_name:
            text = wording["one_of"].format(name=name, values=text)
    return wording["or_missing"].format(condition=text) if condition.missing else text


def describe_all(
    conditions: Collection[Condition | Unlisted],
    *,
    lang: str = "en",
    most_values: int | None = None,
) -> list[str]:
    """Word conditions that are to be joined by "and"; one that holds an "or" gets brackets."""
    phrases = []
    for condition in conditions:
        if isinstance(condition, Unlisted):
            phrase, has_or = _unlisted(condition, lang, most_values), condition.missing
        else:
            phrase = describe(condition, lang=lang, most_values=most_values)
            has_or = condition.missing and condition.present
        phrases.append(f"({phrase})" if has_or and len(conditions) > 1 else phrase)
    return phrases


def is_range_of_levels(condition: Condition) -> bool:
    """Whether a condition is worded by the ends of its categories, rather than as a list."""
    return condition.column.ordered and len(condition.categories or ()) > 1


def show_ordered(value: object, lang: str) -> str:
    """A threshold, or a cell of a column that has thresholds, exactly."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return show_number(value, lang)
    if isinstance(value, dt.timedelta) and (days := abs(value).days):
        sign, clock = "-" if value.days < 0 else "", abs(value) - dt.timedelta(days)
        return sign + say(lang, "conditions.days", count=days, clock=clock)
    return show_value(value)


def _unlisted(condition: Unlisted, lang: str, most_values: int | None) -> str:
    key = "conditions.unlisted_or_missing" if condition.missing else "conditions.unlisted"
    values = _list_values(condition.categories, lang=lang, most_values=most_values)
    return say(lang, key, name=show_value(condition.column.name), values=values)


def _list_values(
    values: Sequence[Category], *, lang: str = "en", most_values: int | None = None
) -> str:
    """Categories with commas between them; one that holds a comma or a brace is quoted."""
    # "… 1 more" would be no shorter than the value it stands for.
    if most_values is None or len(values) <= most_values + 1:
        return ", ".join(_listed(show_value(value)) for value in values)
    shown: list[str] = []
    room = most_values * _USUAL_LETTERS
    for text in map(show_value, values[:most_values]):
        shown.append(_listed(text if len(text) <= _MOST_LETTERS else text[:_MOST_LETTERS] + "…"))
        room -= len(shown[-1])
        if room < 0:
            break
    return ", ".join([*shown, say(lang, "conditions.more", count=len(values) - len(shown))])


def _listed(text: str) -> str:
    return f'"{text}"' if any(mark in text for mark in ",{}") and text[0] != '"' else text


def _named_values(condition: Condition) -> Sequence[Category] | None:
    """The values that pass, where they read better than a range does."""
    two_values = condition.column.two_values
    if two_values is None or (condition.above is None) == (condition.at_most is None):
        return condition.categories
    return two_values[:1] if condition.above is None else two_values[1:]


def _levels(column: Column, levels: Sequence[Category], name: str | None, lang: str) -> str:
    subject = "" if name is None else f"{name} "
    lowest, highest = show_value(levels[0]), show_value(levels[-1])
    if levels[0] == column.categories[0]:
        return f"{subject}≤ {highest}"
    if levels[-1] == column.categories[-1]:
        return f"{subject}≥ {lowest}"
    if name is None:
        return say(lang, "conditions.levels_bare", lowest=lowest, highest=highest)
    return f"{lowest} ≤ {name} ≤ {highest}"


def _range(condition: Condition, name: str | None, lang: str) -> str:
    subject = "" if name is None else f"{name} "
    if condition.above is None:
        return f"{subject}≤ {show_ordered(condition.at_most, lang)}"
    above = show_ordered(condition.above, lang)
    if condition.at_most is None:
        return f"{subject}> {above}"
    at_most = show_ordered(condition.at_most, lang)
    if name is None:
        return say(lang, "conditions.between_bare", above=above, at_most=at_most)
    return f"{above} < {name} ≤ {at_most}"
