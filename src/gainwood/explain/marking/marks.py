"""Marking a sheet: each answer against the key, and the total that they count towards."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from gainwood.explain.marking.answers import Answer, loosely
from gainwood.explain.marking.following import follow
from gainwood.explain.marking.key import AnswerKey
from gainwood.explain.marking.precision import Written, follows_from_rounded_steps, read_number
from gainwood.explain.marking.questions import Question, Remark
from gainwood.explain.marking.worksheet import right_answer

# In units of an answer's last digit: how far rounding on the way, and again at the end, moves it.
_ROUNDED_TWICE = 1.5
# With so few decimals, that would make nearly any answer look like some slip.
_TELLING_DECIMALS = 2

_Identity = tuple[str, str, str, str]


@dataclass(frozen=True)
class Mark:
    """The outcome of one answer.

    `question` is None if the line names none. A line that is not on the worksheet is marked, but
    is not `is_scored`.
    """

    answer: Answer
    question: Question | None
    is_right: bool
    right_answer: str = ""
    remark: Remark | None = None
    is_scored: bool = True


@dataclass(frozen=True)
class MarkedSheet:
    """One mark for each question that was answered, and how many were not."""

    marks: list[Mark]
    n_blank: int

    @property
    def n_right(self) -> int:
        return sum(mark.is_right for mark in self.marks if mark.is_scored)

    @property
    def total(self) -> int:
        return self.n_blank + sum(mark.is_scored for mark in self.marks)

    @property
    def wrong(self) -> list[Mark]:
        return [mark for mark in self.marks if not mark.is_right]


def mark_sheet(
    key: AnswerKey, answers: Sequence[Answer], digits: int, asked: Sequence[Question] | None = None
) -> MarkedSheet:
    """Mark answers to `digits` decimals, out of the questions `asked`, or else the sheet's own.

    A question that is answered twice counts once, and is right only if both answers are.
    """
    own = follow(key, answers)
    filled = [answer for answer in answers if answer.answer]
    own.work_out(node for answer in filled if (node := own.node_of(answer.node)) is not None)
    marks: dict[object, Mark] = {}
    given: dict[_Identity, float] = {}
    for answer in filled:
        question = own.find(answer)
        if isinstance(question, Remark):
            line = replace(answer, line=0)
            marks.setdefault(line, Mark(answer, None, False, "", question, asked is None))
            continue
        mark = _mark(answer, question, digits, key.notation.lang, given)
        if question.identity not in marks or marks[question.identity].is_right > mark.is_right:
            marks[question.identity] = mark
    if asked is None:
        blank = [answer for answer in answers if not answer.answer]
        printed = [answer for answer in blank if own.node_of(answer.node) is None]
        scored = {each.identity for each in _questions_on(own, blank)}
        scored |= _in_own_tree(key, own, _questions_on(key, printed))
    else:
        scored = _in_own_tree(key, own, asked)
        for identity, mark in marks.items():
            marks[identity] = replace(mark, is_scored=identity in scored)
    in_order = sorted(marks.values(), key=lambda mark: mark.answer.line)
    return MarkedSheet(in_order, len(scored - marks.keys()))


def _questions_on(key: AnswerKey, answers: Sequence[Answer]) -> list[Question]:
    """The key's questions that a sheet has a line for, filled in or not."""
    key.work_out(node for answer in answers if (node := key.node_of(answer.node)) is not None)
    found = (key.find(answer) for answer in answers)
    return list({each.identity: each for each in found if isinstance(each, Question)}.values())


def common_questions(key: AnswerKey, sheets: Sequence[Sequence[Answer]]) -> list[Question]:
    """The worksheet that was handed out, as far as the sheets show: what half of them have."""
    found = [each for sheet in sheets for each in _questions_on(key, sheet)]
    counts = Counter(each.identity for each in found)
    distinct = {each.identity: each for each in found}
    return [each for identity, each in distinct.items() if 2 * counts[identity] >= len(sheets)]


def _in_own_tree(key: AnswerKey, own: AnswerKey, asked: Sequence[Question]) -> set[_Identity]:
    """The questions, with those below a column that the student did not take moved to theirs."""
    if own is key:
        return {each.identity for each in asked}
    kept = {each.identity for each in asked if own.node_of(each.path) is not None}
    moved = [each for each in asked if each.identity not in kept]
    if not moved:
        return kept
    depth, deepest = own.tree.nodes.depth, max(key.tree.nodes.depth[each.node] for each in moved)
    is_whole = deepest == key.tree.nodes.depth.max() - 1
    new = [
        node
        for node in range(len(depth))
        if (is_whole or depth[node] <= deepest)
        and own.tree.nodes.n_children[node]
        and key.node_of(own.name(node)) is None
    ]
    kinds = {(each.quantity, bool(each.branch)) for each in moved}
    questions = own.worksheet(new)
    return kept | {x.identity for x in questions if (x.quantity, bool(x.branch)) in kinds}


def _mark(
    answer: Answer, question: Question, digits: int, lang: str, given: dict[_Identity, float]
) -> Mark:
    """`given` gathers the student's numbers, so that a gain can be traced to earlier ones."""
    right, digits = question.right, digits + question.extra_digits
    if isinstance(right, tuple):
        name = loosely(answer.answer)
        remark = next((x for each, x in question.remarks.items() if loosely(each) == name), None)
        return Mark(answer, question, name in map(loosely, right), right[0], remark)
    written = read_number(answer.answer)
    if written is None:
        shown = right_answer(question, digits, lang)
        return Mark(answer, question, False, shown, Remark.of(lang, "not_a_number"))
    given[question.identity] = written.value
    shown = right_answer(question, written.decimals_for(digits), lang)
    if written.stands_for(right, digits):
        return Mark(answer, question, True, shown)
    if question.by_hand and follows_from_rounded_steps(written, question.by_hand, digits):
        return Mark(answer, question, True, shown, Remark.of(lang, "rounded_steps", right=shown))
    remark = _slip(written, question, right, digits, lang)
    if remark is None and _is_carried(written, question, digits, given):
        remark = Remark.of(lang, "carried")
    return Mark(answer, question, False, shown, remark)


def _slip(
    written: Written, question: Question, right: float, digits: int, lang: str
) -> Remark | None:
    """The usual slip that fits a wrong answer best."""
    decimals = written.decimals_for(digits)
    for slip, value in question.slips.items():
        if written.stands_for(value, decimals):
            return slip
    if decimals > _TELLING_DECIMALS:
        for slip, value in question.slips.items():
            if written.is_near(value, decimals, _ROUNDED_TWICE):
                return slip
    if written.decimals is not None and written.decimals < digits:
        return (
            Remark.of(lang, "few_digits", count=digits)
            if written.is_near(right, max(written.decimals, 1))
            else None
        )
    return Remark.of(lang, "last_digit") if written.is_near(right, digits, _ROUNDED_TWICE) else None


def _is_carried(
    written: Written, question: Question, digits: int, given: dict[_Identity, float]
) -> bool:
    """Whether a gain is the difference of the student's own impurity and remainder."""
    whole = next(
        (x for (at, _, column, _), x in given.items() if at == question.path and not column), None
    )
    remainder = given.get((question.path, "remainder", question.column, ""))
    if question.quantity != "gain" or whole is None or remainder is None:
        return False
    return written.stands_for(whole - remainder, written.decimals_for(digits))
