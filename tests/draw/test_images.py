import re
import struct
import sys
from xml.etree import ElementTree

import pytest

from gainwood.draw import images
from gainwood.errors import InputError
from gainwood.model import Model
from support import pictured
from support.programs import output_of


def test_png_is_the_svg_at_a_scale(examples):
    model = Model(pictured.weather(examples)[0])
    root = ElementTree.fromstring(model.to_svg(max_depth=1))
    size = int(root.get("width")), int(root.get("height"))
    assert struct.unpack(">II", model.to_png(max_depth=1, scale=1)[16:24]) == size
    assert struct.unpack(">I", model.to_png(max_depth=1)[16:20])[0] == 2 * size[0]


def test_png_shrinks_to_its_limit_but_not_past_reading(examples, monkeypatch):
    model = Model(pictured.weather(examples)[0])
    monkeypatch.setattr(images, "MAX_PICTURE_PIXELS", 200_000)
    width, height = struct.unpack(">II", model.to_png()[16:24])
    assert width * height == pytest.approx(200_000, rel=0.01)
    monkeypatch.setattr(images, "MAX_PICTURE_PIXELS", 20_000)
    with pytest.raises(InputError, match="SVG or PDF"):
        model.to_png()


def test_pdf_holds_real_text_in_every_script():
    written = output_of(
        "pdftotext", "-", "-", given=Model(pictured.awkward("id3", "天气")[0]).to_pdf()
    )
    for text in ("天气", "возраст", "a_b%$&", "O'Hara"):
        assert text in written


def test_a_huge_pdf_page_is_shrunk_to_what_readers_open(examples, monkeypatch):
    monkeypatch.setattr(images, "_MOST_PDF_POINTS", 300)
    facts = output_of("pdfinfo", "-", given=Model(pictured.weather(examples)[0]).to_pdf())
    assert max(map(float, re.search(r"Page size: +(\S+) x (\S+)", facts).groups())) <= 300


def test_without_the_extra_the_message_names_it(examples, monkeypatch):
    monkeypatch.setitem(sys.modules, "vl_convert", None)
    with pytest.raises(InputError, match="`images` extra"):
        Model(pictured.weather(examples)[0]).to_png()


@pytest.mark.parametrize("draw", [Model.to_png, Model.to_pdf])
def test_an_image_of_too_many_nodes_is_refused_before_it_is_drawn(draw, examples, monkeypatch):
    monkeypatch.setattr(images, "MAX_IMAGE_NODES", 4)
    model = Model(pictured.weather(examples)[0])
    with pytest.raises(InputError, match=r"the limit is 4\. .* max_depth"):
        draw(model)
    assert draw(model, max_depth=1)
