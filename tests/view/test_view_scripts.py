"""Titles in the world's scripts. They need the fonts of system-packages.txt."""

import os
import subprocess
import sys
import unicodedata
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from PySide6.QtGui import QTextLayout
from virtual_screen import virtual_screen  # noqa: F401

from vtlive.engine import load_model
from vtlive.errors import VtliveError
from vtlive.view.look import Look
from vtlive.view.painters.lettering import line_outline, line_width, typeset
from vtlive.view.painters.qpainter import pixels
from vtlive.view.painters.svg import svg_document
from vtlive.view.picture.titles import right_to_left, title_lines
from vtlive.view.scene import Scene

pytestmark = pytest.mark.usefixtures("virtual_screen")
WORDS = ["नमस्ते", "مرحبا", "שָׁלוֹם", "สวัสดี", "你好世界", "こんにちは", "안녕하세요", "வணக்கம்", "Привет", "বাংলা", "😀🇫🇷"]
NO_CHARACTER = "\u0378"


def titled(title):
    scene = Scene(Look(source=False))
    scene.show(load_model("phonemes").rest)
    scene.title = title
    return scene


def panel(title):
    image = titled(title).image(960, 540)
    return pixels(image)[:, 620:].astype(int)


def glyph_runs(words):
    layout = QTextLayout(words, typeset(words, 20, False)[0])
    layout.beginLayout()
    layout.createLine()
    layout.endLayout()
    return layout.glyphRuns()


@pytest.mark.parametrize("word", WORDS)
def test_a_title_is_drawn_in_its_own_letters(word):
    """Boxes and blanks would look the same in any order."""
    assert np.abs(panel(word) - panel(word[::-1])).sum() > 10_000


def test_letters_are_shaped_in_one_font():
    (conjunct,), (urdu,) = glyph_runs("क्ष"), glyph_runs("بہتے")
    assert len(conjunct.glyphIndexes()) == 1 and urdu.isRightToLeft()


@pytest.mark.parametrize("syllable", ["中", "ที่", "कि", "கொ", "ɛ̃", "👨‍👩‍👧"])
@pytest.mark.parametrize("most", [1, 2])
def test_a_long_title_without_spaces_is_cut_between_syllables(syllable, most):
    lines = title_lines(syllable * 200, most)
    assert len(lines) == most and lines[-1].endswith(" …")
    for line in lines:
        assert line.count(syllable) > 10 and not line.replace(syllable, "").strip(" …")


@pytest.mark.parametrize("word", WORDS)
def test_an_svg_has_the_title_as_text_and_as_outlines_unless_it_is_in_colour(word):
    title = ET.fromstring(svg_document([titled(word).compose(960, 540)], line_width, line_outline)).find(
        ".//*[@class='title']"
    )
    assert word in title.find("{*}text").text
    assert (title.find("{*}path") is None) == ("😀" in word) == (title.find("{*}text").get("fill-opacity") is None)


def test_a_right_to_left_title_starts_at_the_right_on_both_of_its_lines():
    assert np.flatnonzero((panel("שלום!") != panel("")).any((0, 2))).min() > 200
    lines = title_lines("שלום " * 9 + "hello עולם", 2)
    assert "hello" in lines[1] and all(map(right_to_left, lines))


def test_invisible_characters_need_no_font():
    titled("a\u200d\u200f\ufeff\u00ad\tb\nمی\u200cخواهم ❤\ufe0f " + unicodedata.normalize("NFD", "한글 й"))


@pytest.mark.parametrize(("title", "message"), [(f"a{NO_CHARACTER}", r"U\+0378.*fonts-noto"), ("a\x01", "Take it out")])
def test_a_title_that_no_font_has_is_refused(title, message):
    with pytest.raises(VtliveError, match=message):
        titled(title)


def test_a_notice_that_no_font_has_is_reported_once_and_stops_nothing(caplog):
    scene = titled("")
    scene.notice = f"Waiting for the stream '{NO_CHARACTER}'"
    scene.image(320, 180), scene.image(640, 360)
    assert caplog.text.count("U+0378") == 1


@pytest.mark.skipif(sys.platform != "linux", reason="fontconfig")
def test_without_a_devanagari_font_render_names_the_letter_and_writes_nothing(tmp_path):
    (tmp_path / "fonts.conf").write_text(f"<fontconfig><cachedir>{tmp_path}</cachedir></fontconfig>")
    command = [sys.executable, "-m", "vtlive", "render", "--ipa", "na", "--title", "Say नमस्ते", "-o", "a.png"]
    bare = os.environ | {"FONTCONFIG_FILE": str(tmp_path / "fonts.conf")}
    done = subprocess.run(command, cwd=tmp_path, env=bare, capture_output=True, text=True)
    assert done.returncode == 1 and not (tmp_path / "a.png").exists()
    (line,) = done.stderr.splitlines()
    assert "DEVANAGARI LETTER NA" in line and "fonts-noto-core" in line
