import pytest

from vtlive.errors import VtliveError
from vtlive.view.video.render_jobs import RenderJob
from vtlive.view.video.video_list import read_course


def read(tmp_path, text):
    (tmp_path / "list.csv").write_text(text, "utf-8")
    return read_course(tmp_path / "list.csv", RenderJob((), tmp_path / "out"))


@pytest.mark.parametrize(("column", "cell"), [("ipa", "f??"), ("ipa", "ʃ?p"), ("ipa", "Êƒip"), ("say", "??? ???")])
def test_letters_that_were_lost_in_saving_are_refused(tmp_path, column, cell):
    with pytest.raises(VtliveError, match=f"line 2: .* in '{column}' .*CSV UTF-8"):
        read(tmp_path, f"output,{column}\na,{cell}")


def test_a_question_is_no_damage_and_headings_may_be_typed_freely(tmp_path):
    (job,) = read(tmp_path, "Term 2\nOutput,IPA,Say 2,Speed (times)\na,ɪz ɪt?,Is it?,0.5")
    assert ([each.ipa or each.text for each in job.inputs], job.video.speed) == (["ɪz ɪt?", "Is it?"], 0.5)
