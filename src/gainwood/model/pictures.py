"""A fitted model as a picture."""

from typing import TYPE_CHECKING, Any

from gainwood.model.fitted import HasTree

if TYPE_CHECKING:
    from gainwood.draw.scene import Direction
    from gainwood.words.languages import Language


class PictureMethods(HasTree):
    """Drawings of the tree."""

    def to_svg(
        self,
        *,
        max_depth: int | None = None,
        max_nodes: int | None = None,
        highlight: Any = None,
        direction: "Direction" = "auto",
        lang: "Language" = "en",
    ) -> str:
        """Draw the tree as SVG.

        Parameters
        ----------
        max_depth : int, optional
            Sum up whatever lies deeper than this.
        max_nodes : int, optional
            Draw about this many nodes at most: those that hold the most rows.
        highlight : row, optional
            Mark the path of this row, given as for `predict_one`.
        direction : {"auto", "down", "right"}, default="auto"
            Which way the tree grows. "auto" goes down unless that is far too wide.
        lang : {"en", "ru", "zh"}, default="en"

        Returns
        -------
        str
            A standalone document, with no script, style sheet or link.
        """
        from gainwood.draw.svg import to_svg

        return to_svg(
            self.tree_,
            max_depth=max_depth,
            max_nodes=max_nodes,
            highlight=highlight,
            direction=direction,
            lang=lang,
        )

    def to_png(
        self,
        *,
        scale: float | None = None,
        max_depth: int | None = None,
        max_nodes: int | None = None,
        highlight: Any = None,
        direction: "Direction" = "auto",
        lang: "Language" = "en",
    ) -> bytes:
        """Draw the tree as PNG. Needs the `images` extra.

        Parameters
        ----------
        scale : float, optional
            Pixels to each unit of the SVG. By default 2, or less for a very large picture.
        max_depth, max_nodes, highlight, direction, lang
            As for `to_svg`.

        Returns
        -------
        bytes
        """
        from gainwood.draw.images import check_image_size, svg_to_png

        check_image_size(self.tree_, max_depth, max_nodes)
        picture = self.to_svg(
            max_depth=max_depth,
            max_nodes=max_nodes,
            highlight=highlight,
            direction=direction,
            lang=lang,
        )
        return svg_to_png(picture, scale)

    def to_pdf(
        self,
        *,
        max_depth: int | None = None,
        max_nodes: int | None = None,
        highlight: Any = None,
        direction: "Direction" = "auto",
        lang: "Language" = "en",
    ) -> bytes:
        """Draw the tree as PDF. Needs the `images` extra.

        Parameters
        ----------
        max_depth, max_nodes, highlight, direction, lang
            As for `to_svg`.

        Returns
        -------
        bytes
            One page, with text that can be searched.
        """
        from gainwood.draw.images import check_image_size, svg_to_pdf

        check_image_size(self.tree_, max_depth, max_nodes)
        picture = self.to_svg(
            max_depth=max_depth,
            max_nodes=max_nodes,
            highlight=highlight,
            direction=direction,
            lang=lang,
        )
        return svg_to_pdf(picture)

    def to_dot(self, *, max_depth: int | None = None, lang: "Language" = "en") -> str:
        """Give the tree in Graphviz's language.

        Parameters
        ----------
        max_depth : int, optional
            Sum up whatever lies deeper than this.
        lang : {"en", "ru", "zh"}, default="en"

        Returns
        -------
        str
        """
        from gainwood.draw.dot import to_dot

        return to_dot(self.tree_, max_depth=max_depth, lang=lang)

    def to_mermaid(self, *, max_depth: int | None = None, lang: "Language" = "en") -> str:
        """Give the tree as a flowchart for Mermaid, which by default draws at most 500 edges.

        Parameters
        ----------
        max_depth : int, optional
            Sum up whatever lies deeper than this.
        lang : {"en", "ru", "zh"}, default="en"

        Returns
        -------
        str
        """
        from gainwood.draw.mermaid import to_mermaid

        return to_mermaid(self.tree_, max_depth=max_depth, lang=lang)

    def to_tikz(
        self,
        *,
        max_depth: int | None = None,
        lang: "Language" = "en",
        numbered: bool = False,
        direction: "Direction" = "auto",
    ) -> str:
        """Give the tree as a ``tikzpicture``, for a LaTeX document that loads tikz.

        It shrinks, if need be, to the width of the text and to the height of a Beamer frame.

        Parameters
        ----------
        max_depth : int, optional
            Sum up whatever lies deeper than this.
        lang : {"en", "ru", "zh"}, default="en"
        numbered : bool, default=False
            Put each node's number in it.
        direction : {"auto", "down", "right"}, default="auto"
            "right" gives each node one indented line, which holds a wide tree in larger type.
            "auto" goes down unless that would be hard to read on a slide.

        Returns
        -------
        str
        """
        from gainwood.draw.tikz import to_tikz

        return to_tikz(
            self.tree_, max_depth=max_depth, lang=lang, numbered=numbered, direction=direction
        )

    def _picture(self) -> str:
        from gainwood.draw.svg import to_notebook

        return to_notebook(self.tree_)
