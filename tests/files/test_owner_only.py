import ctypes
import os
import re
import sys

import pytest

from vtlive.files.owner_only import make_private_file, make_private_folder


def open_to_others(path):
    if sys.platform != "win32":
        return bool(path.stat().st_mode & 0o077)
    security, descriptor, text = ctypes.WinDLL("advapi32"), ctypes.create_string_buffer(4096), ctypes.c_wchar_p()
    assert security.GetFileSecurityW(str(path), 4, descriptor, 4096, ctypes.byref(ctypes.c_ulong()))
    assert security.ConvertSecurityDescriptorToStringSecurityDescriptorW(descriptor, 1, 4, ctypes.byref(text), None)
    return len(set(re.findall(r";([^;)]+)\)", text.value)) - {"SY"}) != 1


@pytest.fixture(autouse=True)
def _careless_umask():
    before = os.umask(0)
    yield
    os.umask(before)


def test_new_files_and_folders_are_private_and_usable(tmp_path):
    file, folder = tmp_path / "Zoë.wav", tmp_path / "clinic" / "記録"
    make_private_file(file)
    make_private_folder(folder)
    for path in (file, folder / "inside"):
        path.write_text("voice")
    assert not open_to_others(file) and not open_to_others(folder)


def test_what_exists_is_closed_to_others_and_kept(tmp_path):
    file, folder = tmp_path / "voice", tmp_path / "records"
    file.write_text("voice")
    folder.mkdir()
    assert open_to_others(file) and open_to_others(folder)
    make_private_file(file)
    make_private_folder(folder)
    assert not open_to_others(file) and not open_to_others(folder)
    assert file.read_text() == "voice"


def test_a_file_that_cannot_be_made_is_an_ordinary_error(tmp_path):
    with pytest.raises(FileNotFoundError, match="voice"):
        make_private_file(tmp_path / "missing" / "voice")
