"""Whole sessions. Each leaves screenshots of its steps in its temporary folder."""

import csv
import re
from pathlib import Path

import av
import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel
from studio_driver import said, studio  # noqa: F401
from virtual_microphone import virtual_microphone  # noqa: F401
from virtual_screen import virtual_screen  # noqa: F401

from vtlive.audio.file import write_wav
from vtlive.audio.microphone import State
from vtlive.studio.gauge import PASS
from vtlive.studio.qt.calibration_dialog import CalibrationDialog
from vtlive.studio.qt.main_window import CLIENT, REVIEW, TARGET

NAME = "=<b>Demo</b>/1"


def test_a_whole_session(studio):
    window, session = studio.window, studio.session
    studio.step(3)
    assert window.step == CLIENT
    studio.enter(window.client_page.new_name, NAME)
    window.client_page.notes.setPlainText("<i>Works</i> on r.")
    studio.step(3)
    assert window.step == TARGET

    page = window.target_page
    page.lists.setCurrentRow(0)
    studio.idle()
    assert (page.ipa.text(), session.lesson.target.sound) == ("ɹˈɛd", "ɹ")
    studio.shot("target")
    studio.step(3)

    # The virtual microphone hears the speaker, so the model would be cut as an attempt if capture went on.
    studio.until(lambda: session.capture.recent)
    studio.press("m")
    assert session.capture.status.state is State.PAUSED
    studio.until(lambda: window.feedback.picture.kind == "phonemes")
    studio.until(lambda: not session.player.playing)

    live = []
    window.feedback.moved.connect(lambda: live.append((window.feedback.picture.frames, window.feedback.reading)))
    right = studio.attempt(*said("red"))
    assert len(session.attempts) == 1
    assert np.ptp([frames.contour("tongue")[-1] for frames, _ in live], axis=0).max() > 5
    assert any(caption == "Listening" for _, (_, caption) in live)
    assert studio.store.attempts(session.client.id) == [right]
    studio.press("1")

    studio.press("h")
    studio.speak(*said("wed"))
    studio.until(lambda: session.capture.hearing_attempt)
    studio.press("3")  # before the word has been cut
    studio.until(lambda: len(session.attempts) == 2)
    wrong, stage = session.latest, window.practice_page.stage
    assert [each.rating for each in session.attempts] == ["correct", "not yet"]
    assert wrong.hidden and stage.mouth.scene.hidden and stage.dial.score is None and not stage.hint.text()
    studio.press("h")
    assert wrong.score < PASS and wrong.score < right.score - 20
    assert stage.hint.text() == wrong.hint and "lip" in wrong.hint
    studio.shot("practice")

    window.share()
    assert not any("Demo" in each.text() for each in window.shared.findChildren(QLabel))
    assert "Demo" not in window.shared.windowTitle() + window.shared.mouth.scene.title
    assert window.shared.dial.score == int(wrong.score)
    studio.shot("shared", window.shared)
    window.shared.close()
    studio.activate()

    studio.press("d")
    studio.idle()
    assert len(studio.store.attempts(session.client.id)) == 1
    studio.press("u")
    studio.idle()
    assert studio.store.attempts(session.client.id) == session.attempts and len(session.attempts) == 2
    assert studio.store.take(right) is None

    studio.step(4)
    review = window.review_page
    studio.press(Qt.Key.Key_Down)
    studio.idle()
    assert review.comparison.attempt == right.id and review.comparison.take is not None
    assert review.model.scene.pose.phone == "ɹ"
    studio.shot("review")
    review.slider.setValue(review.slider.maximum() // 2 + 8)
    assert review.model.scene.pose.phone == "ɛ"
    review.note.setFocus()
    studio.qtbot.keyClicks(review.note, "+1 sd")  # its letters are keys elsewhere
    with av.open(saved := studio.save(review._ask_video)) as video:
        assert Path(saved).stat().st_mode & 0o077 == 0
        assert [stream.type for stream in video.streams] == ["video", "audio"]
        assert video.duration / 1e6 > 1.9 * right.duration_s

    studio.step(5)
    progress = window.progress_page
    assert [figure.text() for figure in progress.figures[:3]] == ["1", "2", "50 %"]
    with studio.save(progress.spreadsheet.click).open(encoding="utf-8-sig") as file:
        rows = [(row["client"], row["rating"], row["note"]) for row in csv.DictReader(file)]
    assert rows == [(f"'{NAME}", "correct", "'+1 sd"), (f"'{NAME}", "not yet", "")]
    assert len(re.findall(rb"/Type /Page\b", studio.save(progress.report.click).read_bytes())) == 1

    studio.step(1)
    assert studio.store.clients()[0].notes == "<i>Works</i> on r."
    window.client_page.delete.click()
    studio.answer("Delete")
    assert b"Demo" not in studio.store.path.read_bytes() and not window.client_page.names.count()


def test_calibration_then_vowels_and_a_file(studio):
    window, session = studio.window, studio.session
    studio.enter(window.client_page.new_name, "Demo")
    window.client_page.keep_audio.click()
    window.client_page.calibrate.click()
    dialog = window.findChild(CalibrationDialog)
    answers = dialog.answers
    studio.speak(*said("/ɑ/", 0.6))
    studio.until(dialog.problem.text)
    for count, text in enumerate(("/i/", "/ɑ/", "/u/", "We found a tiny puppy at home"), 1):
        studio.speak(*said(text, 0.6 if count < 4 else 1))
        studio.until(lambda count=count: len(answers) >= count)
    studio.until(lambda: studio.store.clients()[0].calibration)
    assert not session.attempts
    studio.activate()

    studio.step(2)
    page = window.target_page
    page.tabs[1].click()
    page.chart.buttons["y"].setFocus()
    studio.press(Qt.Key.Key_Left)
    studio.press(Qt.Key.Key_Space)
    studio.idle()
    assert session.lesson.target.ipa == "i"
    studio.enter(page.typed, "sheep")
    assert session.lesson.target.sound == "i"
    studio.enter(page.ipa, "hi5%d")
    assert page.ipa.text() == "ʃˈip" and "5" in studio.messages[-1]
    studio.enter(page.ipa, "hid")
    assert (session.lesson.target.word, session.lesson.target.ipa) == ("sheep", "hid")

    studio.step(3)
    studio.press("v")
    chart, dots = window.practice_page.stage.chart, []
    window.feedback.moved.connect(lambda: dots.extend(list(chart.trail)[-1:]))
    attempt = studio.attempt(*said("heed"))
    assert attempt.calibrated and attempt.score >= PASS and studio.store.take(attempt) is not None
    assert np.linalg.norm(np.array(dots) - chart.target, axis=1).min() < 0.3

    (hid, rate), (heed, _) = said("hood"), said("heed")
    write_wav(path := studio.folder / "home.wav", np.r_[hid, np.zeros(rate // 2), heed], rate)
    window.practice_page.import_sound(path)
    studio.until(lambda: window.step == REVIEW)
    assert [each.score >= PASS for each in session.attempts] == [True, False, True]
    assert session.attempts[1].hint == "Tongue further forward."


def test_it_outlives_its_daemon_and_keeps_an_attempt_with_its_word(studio):
    session = studio.session
    studio.begin("Demo", "key")
    studio.window.target_page.lists.setCurrentRow(6)
    studio.idle()
    studio.until(lambda: session.capture.recent)
    daemon = session.capture._daemon
    daemon.process.kill()
    studio.until(lambda: session.capture._daemon is not daemon)
    session.capture.recent.clear()
    studio.speak(*said("key"))
    studio.until(lambda: session.capture.hearing_attempt)
    studio.press("n")
    studio.until(lambda: session.attempts)
    studio.idle()
    assert (session.attempts[0].word, session.lesson.target.word) == ("key", "car")


def test_a_child_from_a_real_recording(studio, data):
    studio.begin("Demo", "heard")
    studio.window.target_page.phones[1].click()
    studio.idle()
    right, wrong = (studio.attempt(data / "vowels" / f"{word}.flac") for word in ("b01er", "b01oo"))
    assert right.score >= PASS > wrong.score
    assert right.f3_hz < 2400 < wrong.f3_hz
    assert wrong.hint and "tip" not in wrong.hint
