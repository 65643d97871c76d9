"""What a student is told about the marks."""

from gainwood.explain.marking.marks import Mark, MarkedSheet
from gainwood.explain.marking.questions import Question, quantity_name
from gainwood.words.catalogue import say


def feedback(sheet: MarkedSheet, file: str, lang: str, *, show_all: bool) -> str:
    """The remarks on right answers, the first wrong one or all of them, and the score.

    A line that could not be read is always shown, since it may hide a right answer.
    """
    wrong, lines = sheet.wrong, []
    for mark in sheet.marks:
        is_unread = mark.question is None or (mark.remark and mark.remark.key == "not_a_number")
        is_first = not mark.is_right and mark is wrong[0]
        if not (mark.remark if mark.is_right else show_all or is_first or is_unread):
            continue
        key = "right" if mark.is_right else "first_wrong" if is_first and not show_all else "wrong"
        place = _place(mark, file, lang)
        if mark.question is None:
            lines.append(say(lang, "marking.feedback.unread", place=place))
        else:
            subject = subject_of(mark.question, lang)
            lines.append(say(lang, f"marking.feedback.{key}", place=place, subject=subject))
        lines += [*(f"  {sentence}" for sentence in sentences_on(mark, lang)), ""]
    summary = [say(lang, "marking.feedback.score", right=sheet.n_right, total=sheet.total)]
    if sheet.n_blank:
        summary.append(say(lang, "marking.feedback.blank", count=sheet.n_blank))
    if len(wrong) > 1 and not show_all:
        summary.append(say(lang, "marking.feedback.more"))
    lines.append(say(lang, "common.between_sentences").join(summary))
    if nodes := [mark.question.node for mark in wrong if mark.question]:
        lines.append(say(lang, "marking.feedback.working", node=nodes[0]))
    return "\n".join(lines)


def sentences_on(mark: Mark, lang: str) -> list[str]:
    """The right answer beside a wrong one, and any remark."""
    sentences = [mark.remark.text] if mark.remark else []
    if mark.is_right or mark.question is None:
        return sentences
    answers = {"given": mark.answer.answer, "right": mark.right_answer}
    return [say(lang, "marking.feedback.you_wrote", **answers), *sentences]


def subject_of(question: Question, lang: str) -> str:
    """Such as ``the gain of outlook at the root``."""
    scope = "branch" if question.branch else "column" if question.column else "node"
    what = say(
        lang,
        f"marking.subject.{scope}",
        quantity=question.name,
        column=question.column,
        branch=question.branch,
    )
    key = "marking.subject.at_node" if question.node else "marking.subject.at_root"
    return say(lang, key, what=what, node=question.node, path=question.path)


def sheet_record(sheet: MarkedSheet, file: str, lang: str) -> dict[str, object]:
    """A sheet's marks as plain values, for JSON."""
    return {
        "right": sheet.n_right,
        "blank": sheet.n_blank,
        "total": sheet.total,
        "answers": [_record(mark, file, lang) for mark in sheet.marks],
    }


def _record(mark: Mark, file: str, lang: str) -> dict[str, object]:
    question, answer = mark.question, mark.answer
    return {
        "place": _place(mark, file, lang),
        "line": answer.line,
        "node": question and question.node,
        "quantity": quantity_name(question.quantity, "en") if question else answer.quantity,
        "column": (question or answer).column,
        "branch": (question or answer).branch,
        "answer": answer.answer,
        "is_right": mark.is_right,
        "is_scored": mark.is_scored,
        "right_answer": mark.right_answer,
        "remark": mark.remark.text if mark.remark else "",
        "remark_key": mark.remark and mark.remark.key,
    }


def _place(mark: Mark, file: str, lang: str) -> str:
    return say(lang, "marking.feedback.place", file=file, line=mark.answer.line)
