"""The contract's rules of time and streams, on a clock that the test turns."""

import numpy as np
import pytest

from vtlive import FRAME_S
from vtlive.audio.analysis import analyse
from vtlive.daemon import protocol
from vtlive.daemon.catalogue import Catalogue
from vtlive.daemon.protocol import Limits
from vtlive.daemon.streams import Streams
from vtlive.engine import Frames, animate, load_model, replay_audio
from vtlive.engine.retime import interpolate
from vtlive.errors import VtliveError

WORD = [("m", 81.5), ("a", 140.25), ("p", 95), ("i", 133)]
VOICE = (0.2 * np.sin(2 * np.pi * 150 * np.arange(22050) / 44100) ** 9).astype("<f4")


@pytest.fixture(scope="module")
def catalogue():
    return Catalogue()


class Bench:
    def __init__(self, catalogue, **limits):
        self.now_s, self.gone, self.sent, self.shared = 100.0, set(), [], []
        self.streams = Streams(catalogue, self._publish, self.shared.append, self._alive, Limits(**limits))

    def _alive(self, sender):
        return sender not in self.gone

    def _publish(self, stream, frames, final, _kind):
        for row in range(len(frames)):
            self.sent.append((stream, self.now_s, frames[row : row + 1], final and row == len(frames) - 1))

    def send(self, kind, stream="s", sender="me", **fields):
        message = protocol.decode(protocol.encode({"type": kind, "stream": stream, **fields}))
        self.streams.submit(message, sender, self.now_s)

    def phones(self, phones, stream="s", **fields):
        self.send("phones", stream, phones=[{"phone": p, "duration_ms": ms} for p, ms in phones], **fields)

    def wait(self, seconds):
        end_s = self.now_s + seconds
        while self.streams.due_s <= end_s:
            self.now_s = max(self.now_s, self.streams.due_s)
            self.streams.run(self.now_s)
            self.streams.sweep(self.now_s)
        self.now_s = end_s
        self.streams.sweep(end_s)

    def times(self, stream="s"):
        return np.array([at_s - 100 for name, at_s, _, _ in self.sent if name == stream])

    def utterances(self, stream="s"):
        """Each finished run of frames, checked to count from 0."""
        done, run = [], []
        for name, _, frame, final in self.sent:
            if name == stream:
                assert frame.first == len(run)
                run.append(frame)
                if final:
                    done.append(Frames.join(run))
                    run = []
        return done


@pytest.fixture
def bench(catalogue):
    return Bench(catalogue)


def assert_starts_with(live, replayed):
    np.testing.assert_allclose(live.contours[: len(replayed)], replayed.contours, atol=2e-3)
    assert live.phones[: len(replayed)] == replayed.phones


def test_frames_are_due_from_the_first_phones_plus_the_delay(bench):
    bench.send("open", delay_ms=50)
    bench.wait(1)
    bench.phones(WORD)
    bench.send("end")
    bench.wait(2)
    [frames] = bench.utterances()
    np.testing.assert_allclose(bench.times(), 1.05 + FRAME_S * np.arange(len(frames)))
    assert_starts_with(frames, animate(WORD))
    assert not len(bench.streams)


def test_one_phone_at_a_time_equals_replay_when_a_delay_buys_the_lookahead(bench):
    bench.send("open", delay_ms=200, language="fr")
    for phone in WORD:
        bench.phones([phone])
        bench.wait(phone[1] / 1000)
    bench.send("end")
    bench.wait(2)
    assert_starts_with(bench.utterances()[0], animate(WORD, "fr"))


def test_late_phones_start_at_the_next_frame_and_none_is_skipped(bench):
    bench.phones([("a", 36)])
    bench.wait(10.5 * FRAME_S)
    bench.phones([("u", 54), ("i", 36)])
    bench.send("end")
    bench.wait(2)
    assert bench.utterances()[0].phones[:17] == ["a"] * 2 + [""] * 9 + ["u"] * 3 + ["i"] * 2 + [""]


def test_a_starved_stream_expires_and_its_name_is_free_again(bench):
    bench.phones(WORD)
    bench.wait(4)
    assert [each.state for each in bench.streams.describe()] == ["starved"]
    bench.wait(2)
    bench.phones(WORD, sender="another")
    bench.wait(6)
    assert len(bench.utterances()) == 2


@pytest.mark.parametrize("stops", [["cancel"], ["end"], ["cancel", "end"], ["end", "cancel", "cancel"]])
@pytest.mark.parametrize("after_s", [0, 0.1, 0.5, 0.8])
def test_the_utterance_right_after_a_stop_is_whole(bench, stops, after_s):
    bench.phones([("u", 450)])
    bench.wait(after_s)
    for stop in stops:
        bench.send(stop)
    bench.phones(WORD)
    bench.send("end")
    bench.wait(3)
    first, second = bench.utterances()
    assert_starts_with(second, animate(WORD))
    assert (first.phones.count("u") == 25) == ("cancel" not in stops or after_s > 0.45)
    if "cancel" in stops or after_s > 0.45:
        assert bench.times()[len(first)] == pytest.approx(after_s)


def test_cancel_drops_the_utterances_that_wait(bench):
    for _ in range(3):
        bench.phones(WORD)
        bench.send("end")
    bench.wait(0.05)
    bench.send("cancel")
    bench.wait(3)
    [frames] = bench.utterances()
    assert set(frames.phones) == {"m", ""}


def test_stopping_nothing_is_harmless_and_an_opened_stream_gets_its_final_frame(bench):
    bench.send("cancel")
    bench.send("end")
    bench.wait(1)
    assert not bench.sent
    bench.send("open")
    bench.send("end")
    bench.wait(1)
    assert len(bench.utterances()) == 1


def test_options_last_for_one_utterance(bench):
    bench.send("open", language="en")
    for options in (None, None, {"language": "en"}):
        bench.phones([("r", 100)], options=options)
        bench.send("end")
    bench.wait(3)
    assert [frames.phones[1] for frames in bench.utterances()] == ["ɹ", "r", "ɹ"]


def test_a_hold_lasts_as_long_as_its_sender(bench):
    bench.send("hold", phone="a", pitch_hz=220)
    bench.wait(7)
    bench.send("hold", pitch_hz=330, level_db=-12)
    bench.wait(0.1)
    now = bench.sent[-1][2]
    assert (now.phones, now.track("pitch_hz")[0], now.track("level_db")[0]) == (["a"], 330, -12)
    bench.gone.add("me")
    bench.wait(1)
    assert len(bench.utterances()) == 1


def test_a_hold_right_after_an_end_glides_on_in_the_same_stream(bench):
    bench.send("hold", phone="a")
    bench.wait(0.2)
    bench.send("end")
    bench.wait(0.05)
    bench.send("hold", phone="i")
    bench.wait(FRAME_S)
    assert bench.sent[-1][2].phones == ["i"]
    bench.wait(1)
    bench.send("end")
    bench.wait(1)
    assert len(bench.utterances()) == 1


def test_a_name_has_one_sender_until_that_sender_leaves(bench):
    bench.phones(WORD)
    for kind, fields in [("cancel", {}), ("end", {}), ("open", {}), ("hold", {"phone": "a"})]:
        with pytest.raises(VtliveError, match="another sender"):
            bench.send(kind, sender="other", **fields)
    bench.gone.add("me")
    bench.phones([("u", 100)], sender="other")
    bench.send("end", sender="other")
    bench.wait(3)
    first, second = bench.utterances()
    assert_starts_with(first, animate(WORD))
    assert second.phones[0] == "u"


@pytest.mark.parametrize("piece", [441, 22050])
def test_audio_equals_replay_and_can_follow_its_own_end(bench, piece):
    for _ in range(2):
        for at in range(0, len(VOICE), piece):
            bench.send("audio", sample_rate=44100, samples=VOICE[at : at + piece].tobytes())
            bench.wait(0.01)
        bench.send("end")
    bench.wait(1)
    replayed = Frames.join(list(replay_audio(load_model("audio"), [VOICE], 44100, 18)))
    first, second = bench.utterances()
    assert_starts_with(first, replayed)
    assert_starts_with(second, replayed)
    assert first.track("pitch_hz")[10] == pytest.approx(150, rel=0.03)


def test_mfcc_frames_are_answered_as_soon_as_the_lookahead_allows(bench):
    bench.send("open", lookahead_ms=54)
    for count, row in enumerate(analyse(VOICE, 44100).mfcc[:8], 1):
        bench.send("mfcc", frames=row.astype("<f4").tobytes())
        bench.wait(0)
        assert len(bench.sent) == max(0, count - 3)
    bench.wait(6)
    bench.wait(1)
    assert len(bench.utterances()) == 1


@pytest.mark.parametrize(
    ("kind", "fields", "cause"),
    [
        ("phones", {"phones": [{"phone": "u", "duration_ms": 9}, {"phone": "7", "duration_ms": 9}]}, "'7'.*phone 2"),
        ("phones", {"phones": [{"phone": "u", "duration_ms": 600_000}]}, "at most 600 s"),
        ("phones", {"phones": [{"phone": "u", "duration_ms": 9}], "alphabet": "runes"}, "alphabet"),
        ("hold", {"phone": "??", "pitch_hz": 500}, "not a phone"),
        ("audio", {"sample_rate": 16000, "samples": b""}, "takes phones"),
        ("open", {"language": "de"}, "already running"),
        ("open", {"language": "klingon"}, "unknown language"),
        ("open", {"model": "nothing"}, "no model 'nothing'"),
        ("open", {"lookahead_ms": 5000}, "lookahead from 0"),
    ],
)
def test_a_refused_message_changes_nothing(bench, kind, fields, cause):
    bench.phones(WORD)
    with pytest.raises(VtliveError, match=cause):
        bench.send(kind, **fields)
    bench.send("end")
    bench.wait(2)
    assert_starts_with(bench.utterances()[0], animate(WORD))


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        ("audio", {"sample_rate": 16000, "samples": np.float32([0, np.nan]).tobytes()}),
        ("audio", {"sample_rate": 16000, "samples": b"abc"}),
        ("audio", {"sample_rate": 3, "samples": b""}),
        ("mfcc", {"frames": bytes(124)}),
        ("mfcc", {"frames": np.full(30, np.inf, "<f4").tobytes()}),
        ("show", {"frame": b"\x80"}),
    ],
)
def test_a_refused_first_message_opens_nothing(bench, kind, fields):
    with pytest.raises(VtliveError):
        bench.send(kind, **fields)
    assert not len(bench.streams)


def test_past_the_limit_a_new_stream_is_refused_and_the_others_are_unharmed(catalogue):
    bench = Bench(catalogue, streams=5)
    for number in range(5):
        bench.phones(WORD[number % 3 :], f"s{number}")
        bench.send("end", f"s{number}")
    with pytest.raises(VtliveError, match="limit of 5 streams"):
        bench.phones(WORD, "more")
    bench.wait(2)
    for number in range(5):
        assert_starts_with(bench.utterances(f"s{number}")[0], animate(WORD[number % 3 :]))
    bench.phones(WORD, "more")


def test_queues_are_bounded_and_room_returns_as_they_play(catalogue):
    bench = Bench(catalogue, queued_bytes=50_000, queued_utterances=2)
    for _ in range(2):
        bench.phones(WORD)
        bench.send("end")
    with pytest.raises(VtliveError, match="2 ended utterances"):
        bench.phones(WORD)
    sound = {"stream": "mic", "sample_rate": 44100, "samples": VOICE.tobytes()}
    bench.send("audio", **sound)
    with pytest.raises(VtliveError, match="queued bytes"):
        bench.send("audio", **sound)
    bench.wait(0.1)
    bench.send("audio", **sound)
    bench = Bench(catalogue)
    with pytest.raises(VtliveError, match="20000 phones"):
        for _ in range(5):
            bench.phones([("a", 0)] * 5000)


def test_input_is_republished_only_when_its_sender_asks(bench):
    bench.phones(WORD, "private")
    bench.send("audio", "mic", sample_rate=44100, samples=VOICE.tobytes())
    bench.send("open", share_input=True)
    bench.phones(WORD[:2])
    bench.phones(WORD[2:])
    assert [(each.stream, each.start_ms) for each in bench.shared] == [("s", 0), ("s", 221.75)]


@pytest.mark.parametrize("then", ["sound", "end", "cancel", "nothing"])
@pytest.mark.parametrize("lookahead_ms", [0, 144])
def test_starved_sound_comes_to_rest_and_keeps_its_clock(bench, then, lookahead_ms):
    model, sound = load_model("audio"), {"samples": VOICE.tobytes(), "sample_rate": 44100}
    replayed = Frames.join(list(replay_audio(model, [VOICE, VOICE], 44100, lookahead_ms)))
    bench.send("audio", options={"lookahead_ms": lookahead_ms}, **sound)
    bench.wait(0.2)
    heard = len(bench.sent)
    bench.wait(1.2)
    assert len(bench.sent) == heard
    bench.wait(0.2)
    bench.wait(1)
    assert len(bench.sent) == heard + 10 and not bench.utterances()
    assert [each.state for each in bench.streams.describe()] == ["starved"]
    if then == "sound":
        bench.send("audio", **sound)
    if then != "nothing":
        bench.send("cancel" if then == "cancel" else "end")
    bench.wait(3)
    bench.wait(1)
    (live,) = bench.utterances()
    resting = slice(heard + 9, heard + 10 if then == "sound" else None)
    assert np.abs(live.contours[resting] - live.contours[-1]).max() < 2e-3
    assert (live.track("level_db")[resting] == -90).all()
    if then == "sound":
        np.testing.assert_allclose(
            live.contours[heard + 10 : len(replayed)], replayed.contours[heard + 10 :], atol=2e-3
        )


@pytest.mark.parametrize("speed", [1, 0.5])
def test_sound_that_stalls_within_a_frame_rests_and_loses_nothing(bench, speed):
    def send(samples):
        bench.send("audio", samples=samples.tobytes(), sample_rate=44100, options={"speed": speed})
        bench.wait(0.1)

    for piece in (VOICE[:4410], VOICE[4410:4420]):
        send(piece)
    for _ in range(8):
        bench.wait(0.5)
    send(VOICE[4420:])
    bench.send("end")
    bench.wait(3)
    (live,) = bench.utterances()
    replayed = Frames.join(list(replay_audio(load_model("audio"), [VOICE], 44100, 18)))
    np.testing.assert_allclose(live.contours[:: round(1 / speed)][20:25], replayed.contours[20:25], atol=2e-3)


def test_a_lookahead_that_no_model_has_names_each_kinds_limit(bench):
    with pytest.raises(VtliveError, match=r"ms for audio.*not 5000"):
        bench.send("open", lookahead_ms=5000)


def test_cancel_does_not_wait_out_the_delay(bench):
    bench.phones(WORD, options={"delay_ms": 5000})
    bench.send("cancel")
    bench.wait(0.5)
    assert set(bench.utterances()[0].phones) == {""}


def send_voice(bench, stream, speed=1, **options):
    """In pieces of 9 ms on the clock, as a player does."""
    bench.send("open", stream, speed=speed, **options)
    for piece in np.array_split(VOICE, round(55 / speed)):
        bench.send("audio", stream, sample_rate=44100, samples=piece.tobytes())
        bench.wait(len(piece) / 44100 / speed)


@pytest.mark.parametrize("speed", [0.1, 0.7, 1.5, 4])
@pytest.mark.parametrize("sound", [False, True])
def test_a_speed_gives_the_same_movement_at_an_even_pace(bench, speed, sound):
    for stream, pace in (("plain", 1), ("s", speed)):
        if sound:
            send_voice(bench, stream, pace, lookahead_ms=36)
        else:
            bench.phones(WORD, stream, options={"speed": pace, "lookahead_ms": 36})
        bench.send("end", stream)
    bench.wait(12)
    [plain], [retimed] = bench.utterances("plain"), bench.utterances()
    assert abs(len(retimed) - 1 - (len(plain) - 1) / speed) <= 1
    expected = interpolate(plain, speed * np.arange(len(retimed)))
    np.testing.assert_allclose(retimed.contours, expected.contours, atol=2e-3)
    np.testing.assert_allclose(retimed.contours[-1], plain.contours[-1], atol=2e-3)
    gaps_s = np.diff(bench.times())
    assert np.median(gaps_s) == pytest.approx(FRAME_S) and gaps_s.max() < 2 * FRAME_S
    assert not len(bench.streams)


@pytest.mark.parametrize("after_s", [0, 0.05, 1, 3.2])
def test_slow_motion_gives_way_and_ends_with_the_daemon(bench, after_s):
    for stream in ("s", "left"):
        bench.phones(WORD, stream, options={"speed": 0.25})
        bench.send("end", stream)
    send_voice(bench, "heard", 4)
    bench.wait(after_s)
    bench.send("cancel")
    bench.phones(WORD)
    bench.send("end")
    bench.wait(0.02)
    assert len(bench.utterances()) == 1
    bench.streams.close(bench.now_s)
    assert [len(bench.utterances(stream)) for stream in ("s", "left", "heard")] == [2, 1, 1]


@pytest.mark.parametrize("then", ["end", "cancel", "nothing"])
@pytest.mark.parametrize("speed", [0.5, 4])
def test_starved_phones_at_another_speed_get_their_final_frame(bench, speed, then):
    bench.phones([("a", 100)], options={"speed": speed})
    bench.wait(1 / speed)
    if then != "nothing":
        bench.send(then)
    bench.wait(6 / speed)
    assert len(bench.utterances()) == 1 and not len(bench.streams)


def test_sound_sent_ahead_of_slow_motion_waits_as_sound(bench):
    bench.send("audio", sample_rate=44100, samples=np.tile(VOICE, 40).tobytes(), options={"speed": 0.1})
    bench.wait(2)
    assert bench.streams.describe()[0].queued_ms > 19_000
    for stream in ("s", "other"):
        with pytest.raises(VtliveError, match="speed"):
            bench.send("hold", stream, phone="a", options={"speed": 0.5})
