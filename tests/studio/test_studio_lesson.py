import csv
from dataclasses import replace

import pytest

from vtlive.phones.speak import speak
from vtlive.studio.cutting import Take
from vtlive.studio.gauge import PASS, has_gauge
from vtlive.studio.history import write_csv
from vtlive.studio.lesson import Lesson
from vtlive.studio.practice_target import Models, chart_entry, demonstrate, target_of
from vtlive.studio.store import ClientProfile
from vtlive.studio.word_lists import ListedWord


def test_the_spreadsheet_says_why_there_is_no_gauge_and_never_rounds_up_to_a_pass(tmp_path):
    speech, lesson = speak("heard", "en"), Lesson(target_of(ListedWord("heard", sound="h")), Models.load())
    attempt, _ = lesson.hear(Take(speech.samples, speech.sample_rate), 1, 1.7e9, False)
    write_csv(path := tmp_path / "out.csv", ClientProfile(1, "Demo"), [attempt, replace(attempt, score=PASS - 0.1)])
    with path.open(encoding="utf-8-sig", newline="") as file:
        unjudged, missed = csv.DictReader(file)
    assert unjudged["withheld"] == "No gauge for /h/. Rate by ear, or pick /ɝ/ in step 2."
    assert int(missed["gauge"]) == PASS - 1


def test_heard_practises_its_vowel_which_the_chart_does_not_mark():
    lesson = Lesson(target_of(ListedWord("heard"), suits=has_gauge), Models.load())
    assert lesson.target.sound == "ɝ" and lesson.gauge
    assert lesson.vowel_place is None and "ɝ" in lesson.chart_note


@pytest.mark.parametrize("entry", [ListedWord("heard"), ListedWord("he"), ListedWord("hat"), chart_entry("h", "en")[0]])
def test_the_picture_of_h_has_the_nose_shut(entry):
    assert demonstrate(target_of(entry), Models.load().phonemes).pose.track("VEL")[0] < 1
