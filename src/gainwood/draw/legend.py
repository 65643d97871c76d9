"""The key to a picture's colours, and the notes under it."""

from collections.abc import Iterator, Sequence

from gainwood.draw.captions import Caption
from gainwood.draw.metrics import text_width, wrap
from gainwood.draw.palette import MUTED, OTHER_CLASSES, Palette, on_scale
from gainwood.draw.shapes import Box, Drawing, Text, widest
from gainwood.tree.tree import Tree
from gainwood.words.catalogue import say
from gainwood.words.nodes import (
    has_divided_rows,
    has_smoothed_means,
    is_textbook,
    leads_with_rate,
    show_answer,
    show_event,
)
from gainwood.words.notes import constraint_notes, cost_notes, probability_notes
from gainwood.words.values import show_value

# In pixels: the sizes of type, then of shapes.
_TITLE, _ENTRY, _NOTE = 17, 13, 11
_ROW, _SWATCH, _SCALE_WIDTH = 26, 13, 160
# The scale is made of boxes: a gradient needs an id, which pictures on one page would share.
_SCALE_STEPS = 32
_MOST_NOTE_LINES = 20


def class_key(tree: Tree, palette: Palette) -> list[tuple[str, str]]:
    """Each colour with the class, or the classes, that it stands for."""
    pairs = zip(palette.classes, tree.schema.classes, strict=True)
    key = [(colour, show_value(name)) for colour, name in pairs if colour != OTHER_CLASSES]
    others = len(tree.schema.classes) - len(key)
    if others:
        key.append((OTHER_CLASSES, say(palette.lang, "pictures.more_classes", count=others)))
    return key


def heading(tree: Tree, lang: str) -> str:
    """What the leaves give: the target, or the rate of its positive class."""
    if leads_with_rate(tree):
        return say(lang, "pictures.rate_title", event=show_event(tree))
    return show_value(tree.schema.target)


def legend(tree: Tree, palette: Palette, room: float) -> Drawing:
    """The heading, then the classes or the scale, flowing into rows `room` wide."""
    (title,) = wrap(heading(tree, palette.lang), room, _TITLE, bold=True, most=1)
    drawing = Drawing(room, _ROW, texts=[Text(0, 19, title, _TITLE, bold=True, anchor="start")])
    x = text_width(title, _TITLE, bold=True) + 14

    def take(width: float) -> tuple[float, float]:
        nonlocal x
        if x + width > room:
            x, drawing.height = 0, drawing.height + _ROW
        x += width + 12
        return x - width - 12, drawing.height - _ROW

    if palette.is_scale:
        low, high = palette.scale_ends()
        before, after = (text_width(end, _ENTRY) + 6 for end in (low, high))
        left, top = take(before + _SCALE_WIDTH + after)
        left += before
        drawing.texts += [
            Text(left - 6, top + 18, low, _ENTRY, anchor="end"),
            Text(left + _SCALE_WIDTH + 6, top + 18, high, _ENTRY, anchor="start"),
        ]
        for step in range(_SCALE_STEPS):
            share = step / _SCALE_STEPS
            colour = on_scale(share)
            start = _SCALE_WIDTH * share
            drawing.boxes.append(Box(left + start, top + 7, _SCALE_WIDTH - start, _SWATCH, colour))
        return drawing
    for colour, name in class_key(tree, palette):
        (name,) = wrap(name, room - _SWATCH - 5, _ENTRY, most=1)
        left, top = take(_SWATCH + 5 + text_width(name, _ENTRY))
        drawing.boxes.append(Box(left, top + 7, _SWATCH, _SWATCH, colour, radius=3))
        drawing.texts.append(Text(left + _SWATCH + 5, top + 18, name, _ENTRY, anchor="start"))
    return drawing


def footer(sentences: Sequence[str], room: float, lang: str) -> Drawing:
    """Notes as one paragraph."""
    paragraph = say(lang, "common.between_sentences").join(sentences)
    lines = wrap(paragraph, room, _NOTE, most=_MOST_NOTE_LINES)
    drawing = Drawing(widest(lines, _NOTE))
    drawing.write(lines, _NOTE, MUTED, flush_left=True)
    return drawing


def notes(
    tree: Tree, captions: Sequence[Caption], palette: Palette | None = None, lang: str = "en"
) -> Iterator[str]:
    """What a reader must know to follow a picture to the answer that `predict` gives.

    A picture that has bars gives its `palette`.
    """
    if tree.is_regression:
        yield say(lang, "pictures.note.deviation")
        if palette:
            low, high = palette.bars.ends(lang)
            yield say(lang, "pictures.note.bars", low=low, high=high)
    if is_textbook(tree):
        yield say(lang, f"pictures.criterion.{tree.criterion.name}.note")
    yield from answer_notes(tree, lang)
    stops = [caption for caption in captions if caption.can_stop]
    if stops and leads_with_rate(tree):
        key = "stops_or_else" if any(caption.answer for caption in stops) else "stops"
        yield say(lang, f"tree.note.{key}", answer=show_answer(tree, 0))
    elif stops and has_smoothed_means(tree):
        yield say(lang, "pictures.note.else_prediction")
    elif stops:
        yield say(lang, "pictures.note.else_mean" if tree.is_regression else "pictures.note.else")
    if tree.divides_rows and len(tree.nodes) > 1:
        yield say(lang, "tree.note.divided")
        if has_divided_rows(tree):
            yield say(lang, "pictures.note.divided_gains")
    yield from probability_notes(tree, lang)


def answer_notes(tree: Tree, lang: str) -> Iterator[str]:
    """The answer that boxes with rates leave unsaid, and the costs that the answers follow."""
    if leads_with_rate(tree):
        is_one_answer = (tree.decision[tree.nodes.is_leaf] == tree.decision[0]).all()
        key = "always" if is_one_answer else "usually"
        yield say(lang, f"pictures.note.{key}", answer=show_answer(tree, 0))
    yield from cost_notes(tree, lang)
    yield from constraint_notes(tree, lang)
