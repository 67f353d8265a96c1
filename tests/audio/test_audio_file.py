import wave

import av
import numpy as np
import pytest
import scipy.io.wavfile
import scipy.signal

from vtlive.audio.file import open_audio, read_audio, write_wav
from vtlive.errors import VtliveError


def sweep(rate, duration_s=1.5):
    time_s = np.arange(round(rate * duration_s)) / rate
    return (0.3 * scipy.signal.chirp(time_s, 200, duration_s, 1800)).astype(np.float32)


def encode(path, codec, rate, layout="mono", duration_s=1.5):
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate, layout=layout, options={"strict": "experimental"})
        if codec == "libmp3lame":
            stream.codec_context.bit_rate = 96000  # left unset, FFmpeg 9.1 fails to encode stereo
        container.metadata["title"] = "TITLE"
        channels = np.repeat(sweep(rate, duration_s), av.AudioLayout(layout).nb_channels)[None]
        frame = av.AudioFrame.from_ndarray(channels, "flt", layout)
        frame.sample_rate, frame.pts = rate, 0
        container.mux(stream.encode(frame) + stream.encode(None))
    if codec == "libmp3lame":  # under 32 kHz, FFmpeg 9.1 writes 47 where the header should state LAME's delay, 576
        data = bytearray(path.read_bytes())
        at = data.index(b"Info") + 141
        data[at : at + 2] = (576 << 4 | data[at + 1] & 15).to_bytes(2)
        path.write_bytes(data)
    return path


@pytest.mark.parametrize(
    ("suffix", "codec", "rate", "layout"),
    [
        ("wav", "pcm_u8", 8000, "mono"),
        ("wav", "pcm_mulaw", 8000, "mono"),
        ("wav", "pcm_s16le", 6000, "mono"),
        ("wav", "pcm_s16le", 384000, "mono"),
        ("wav", "pcm_s24le", 96000, "7.1"),
        ("wav", "pcm_s32le", 44100, "stereo"),
        ("wav", "pcm_f64le", 22050, "5.1"),
        ("aiff", "pcm_s16be", 44100, "stereo"),
        ("flac", "flac", 48000, "stereo"),
        ("mp3", "libmp3lame", 44100, "stereo"),
        ("mp3", "libmp3lame", 16000, "mono"),
        ("ogg", "vorbis", 44100, "stereo"),
        ("opus", "libopus", 48000, "mono"),
        ("m4a", "aac", 44100, "stereo"),
        ("m4a", "aac", 16000, "mono"),
        ("m4a", "alac", 44100, "mono"),
        ("avi", "pcm_s16le", 22050, "stereo"),
        ("au", "pcm_s16be", 16000, "mono"),
    ],
)
def test_every_format_gives_the_same_sound_at_the_same_time(tmp_path, suffix, codec, rate, layout):
    path = encode(tmp_path / f"é: 1.{suffix}", codec, rate, layout)
    sound, found_rate = read_audio(path, 16000)
    assert (sound.dtype, found_rate) == (np.float32, 16000)
    assert abs(len(sound) - 24000) <= 16
    assert open_audio(path).duration_s == pytest.approx(1.5, abs=0.15)
    assert np.std(sound[:23900] - sweep(16000)[:23900]) < 0.03  # a shift of one sample would give 0.09


@pytest.mark.parametrize("gains", [(1, 1), (1, -1), (1, 0), (0, 1), (0, 0, 1), (1,) * 11])
def test_channels_are_mixed_however_they_were_wired(tmp_path, gains):
    sound = np.pad(sweep(8000), (80000, 0))
    scipy.io.wavfile.write(tmp_path / "a.wav", 8000, np.outer(sound, gains).astype(np.float32))
    np.testing.assert_allclose(read_audio(tmp_path / "a.wav")[0], sound, atol=1e-6)


def test_a_speaker_who_joins_late_on_the_other_channel_is_heard(tmp_path):
    turn = sweep(8000, 10)
    scipy.io.wavfile.write(tmp_path / "a.wav", 8000, np.stack([np.pad(turn, (0, 80000)), np.pad(turn, (80000, 0))], 1))
    blocks = list(open_audio(tmp_path / "a.wav").blocks())
    assert max(map(len, blocks)) <= 32768
    np.testing.assert_allclose(np.concatenate(blocks), np.tile(turn, 2), atol=1e-6)


def test_written_wav_reads_back_and_clips_without_wrapping(tmp_path):
    write_wav(tmp_path / "a.wav", np.array([0, 0.25, 1, -3]), 22050)
    sound, rate = read_audio(tmp_path / "a.wav")
    assert rate == 22050
    np.testing.assert_allclose(sound, [0, 0.25, 1, -1], atol=1e-4)


def test_tags_after_an_mp3_are_not_damage(tmp_path):
    path = encode(tmp_path / "a.mp3", "libmp3lame", 44100)
    clean = read_audio(path)[0]
    path.write_bytes(path.read_bytes() + b"LYRICSBEGIN" + b"la " * 100 + b"LYRICSEND")
    np.testing.assert_array_equal(read_audio(path)[0][: len(clean)], clean)


def no_samples(path):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))


def cut_short(path, codec):
    whole = encode(path, codec, 48000, duration_s=4).read_bytes()
    path.write_bytes(whole[: len(whole) // 2])


def with_a_hole(path, codec):
    whole = encode(path, codec, 48000, duration_s=4).read_bytes()
    path.write_bytes(whole[: len(whole) // 2] + bytes(2000) + whole[len(whole) // 2 + 2000 :])


@pytest.mark.parametrize(
    ("name", "make", "message"),
    [
        ("a.wav", lambda path: None, "No such file"),
        ("a.wav", lambda path: path.mkdir(), "folder"),
        ("a.wav", lambda path: path.touch(), "empty"),
        ("a.wav", no_samples, "no sound"),
        ("a.wav", lambda path: path.write_text("not sound\n" * 50), "damaged"),
        ("a.mp3", lambda path: path.write_text("not sound\n" * 50), "damaged"),
        ("a.flac", lambda path: path.write_text("not sound\n" * 50), "damaged"),
        ("a.wav", lambda path: scipy.io.wavfile.write(path, 8000, np.float32([0, np.nan])), "NaN"),
        ("a.wav", lambda path: write_wav(path, np.zeros(100), 10), "too low"),
        ("a.flac", lambda path: cut_short(path, "flac"), "damaged"),
        ("a.m4a", lambda path: cut_short(path, "aac"), "damaged"),
        ("a.flac", lambda path: with_a_hole(path, "flac"), "damaged"),
        ("a.mp3", lambda path: with_a_hole(path, "libmp3lame"), "damaged"),
        ("a.opus", lambda path: with_a_hole(path, "libopus"), "damaged"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, name, make, message):
    make(tmp_path / name)
    with pytest.raises(VtliveError, match=f"{name}: .*{message}"):
        read_audio(tmp_path / name)


def test_a_playlist_named_like_a_sound_is_not_followed(tmp_path):
    write_wav(tmp_path / "other.wav", sweep(8000), 8000)
    (tmp_path / "a.wav").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(VtliveError, match="not WAV"):
        read_audio(tmp_path / "a.wav")


@pytest.mark.parametrize("name", ["SA1.WAV", "sa1.sph"])
@pytest.mark.parametrize(("order", "dtype"), [("01", "<i2"), ("10", ">i2")])
def test_nist_sphere_as_in_timit(tmp_path, name, order, dtype):
    samples = np.rint(sweep(16000) * 32768).astype(dtype)
    header = (
        f"NIST_1A\n   1024\nchannel_count -i 1\nsample_count -i {len(samples)}\nsample_rate -i 16000\n"
        f"sample_n_bytes -i 2\nsample_byte_format -s2 {order}\nsample_sig_bits -i 16\nend_head\n"
    )
    (tmp_path / name).write_bytes(header.encode().ljust(1024) + samples.tobytes())
    sound, rate = read_audio(tmp_path / name)
    assert rate == 16000
    np.testing.assert_allclose(sound, sweep(16000), atol=1e-4)


@pytest.mark.parametrize(("name", "codec"), [("a.wav", "pcm_s16le"), ("a.flac", "flac"), ("a.avi", "pcm_s16le")])
def test_a_title_in_an_old_code_page_is_no_obstacle(tmp_path, name, codec):
    path = encode(tmp_path / name, codec, 16000)
    assert b"TITLE" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"TITLE", "Élève".encode("cp1252")))
    np.testing.assert_allclose(read_audio(path)[0], sweep(16000), atol=1e-4)


@pytest.mark.parametrize("name", ["take%d.wav", "pipe:0.wav"])
def test_a_name_is_only_a_name(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    write_wav(name, sweep(8000), 8000)
    assert len(read_audio(name)[0]) == 12000


@pytest.mark.parametrize("suffix", ["mov", "mkv"])
def test_sound_that_starts_late_in_a_video_keeps_its_time(tmp_path, suffix):
    with av.open(tmp_path / f"a.{suffix}", "w") as container:
        video, audio = container.add_stream("mpeg4", 10), container.add_stream("pcm_s16le", 16000, layout="mono")
        picture = av.VideoFrame.from_ndarray(np.zeros((480, 640), np.uint8), "gray")
        frame = av.AudioFrame.from_ndarray(sweep(16000)[None], "flt", "mono")
        picture.pts, frame.sample_rate, frame.pts = 0, 16000, 8000
        container.mux(video.encode(picture) + video.encode(None) + audio.encode(frame) + audio.encode(None))
    np.testing.assert_allclose(read_audio(tmp_path / f"a.{suffix}")[0], np.pad(sweep(16000), (8000, 0)), atol=1e-4)
