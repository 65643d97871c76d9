import pytest

from gainwood.table.schema import Column
from gainwood.tree.conditions import Condition
from gainwood.words.conditions import describe

AGE, TOWN = Column("age", "number"), Column("town", "category")
FLAG = Column("flag", "number", two_values=(0.0, 1.0))


@pytest.mark.parametrize(
    ("condition", "named", "bare"),
    [
        (Condition(AGE, at_most=2.5), "age ≤ 2.5", "≤ 2.5"),
        (Condition(AGE, above=2.0, missing=True), "age > 2 or missing", "> 2 or missing"),
        (Condition(AGE, above=1.0, at_most=2.0), "1 < age ≤ 2", "> 1, ≤ 2"),
        (Condition(AGE, at_most=55000.0), "age ≤ 55,000", "≤ 55,000"),
        (Condition(AGE, at_most=1989.0), "age ≤ 1989", "≤ 1989"),
        (Condition(AGE, above=-12345.125), "age > -12,345.125", "> -12,345.125"),
        (Condition(AGE), "age is not missing", "not missing"),
        (Condition(AGE, missing=True, present=False), "age is missing", "missing"),
        (Condition(FLAG, at_most=0.5), "flag = 0", "0"),
        (Condition(FLAG, above=0.5), "flag = 1", "1"),
        (Condition(TOWN, categories=(True,)), "town = true", "true"),
        (Condition(TOWN, categories=("missing",)), "town = missing", '"missing"'),
        (Condition(TOWN, categories=("a,b", "c")), 'town in {"a,b", c}', '"a,b", c'),
    ],
)
def test_conditions(condition, named, bare):
    assert describe(condition) == named
    assert describe(condition, with_name=False) == bare


def test_a_long_group_is_shortened_in_each_language():
    group = Condition(TOWN, categories=tuple("abcdef"), missing=True)
    assert describe(group, most_values=2) == "town in {a, b, … 4 more} or missing"
    assert describe(group, most_values=2, lang="ru") == "town из {a, b, … ещё 4} или пропуск"
    assert describe(group, most_values=5, with_name=False) == "a, b, c, d, e, f or missing"


def test_a_shortened_group_of_free_text_stays_short():
    remarks = tuple(f"{at} " + "word " * 100 + "end" for at in range(9))
    condition = Condition(Column("note", "category", remarks), categories=remarks)
    brief = describe(condition, most_values=4)
    assert len(brief) < 160 and brief.endswith("…, … 7 more}")
    assert all(remark in describe(condition) for remark in remarks)
