from studio_driver import studio  # noqa: F401
from virtual_microphone import virtual_microphone  # noqa: F401
from virtual_screen import virtual_screen  # noqa: F401

from vtlive.studio.word_lists import ListedWord


def test_a_long_name_and_a_rejected_word(studio):
    window, session = studio.window, studio.session
    studio.begin("A demonstration client with a long name", "heard")
    assert window.name.text().endswith("…") and session.lesson.target.sound == "ɝ"
    studio.press("v")
    studio.shot("chart")
    studio.step(2)
    words = window.target_page.words
    session.choose_list([ListedWord("sun"), ListedWord("bad", "s#$"), ListedWord("see")], "en")
    studio.idle()
    for place, word, highlighted in ((1, "sun", []), (2, "see", ["see"])):
        words.setCurrentRow(place)
        studio.idle()
        assert (session.lesson.target.word, [each.text() for each in words.selectedItems()]) == (word, highlighted)
