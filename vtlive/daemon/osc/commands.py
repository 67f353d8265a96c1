"""Incoming OSC messages as the protocol's messages. The daemon checks those exactly as it does ZeroMQ's."""

import re
import reprlib
from dataclasses import dataclass, field
from typing import Any

from pythonosc.osc_message import OscMessage, ParseError

from vtlive.errors import VtliveError
from vtlive.phones import spell
from vtlive.phones.parse import alphabet_named

_ADDRESS = re.compile(r"/vtlive/([^/]*)/([^/]*)")
_STREAM_OPTIONS = ("language", "model", "lookahead_ms", "delay_ms")
USAGE = {
    "phones": "a phone, its duration in ms and optionally its pitch in Hz, for each phone",
    "text": "the words to say",
    "hold": "a phone, then optionally a pitch in Hz and a level in dB",
    "pitch": "one pitch in Hz",
    "level": "one level in dB",
    "open": f"pairs of a name and a value; the names are alphabet, rate, {', '.join(_STREAM_OPTIONS)}",
    "end": "no arguments",
    "cancel": "no arguments",
}


@dataclass(frozen=True)
class OpenArguments:
    """What `open` said. It holds for the stream's name until the next `open`."""

    options: dict[str, Any] = field(default_factory=dict)
    alphabet: str = "ipa"
    rate: float = 1.0


@dataclass(frozen=True)
class Command:
    stream: str
    verb: str
    arguments: list[Any]

    @staticmethod
    def read(packet: bytes) -> "Command":
        try:
            message = OscMessage(packet)
        except (ParseError, UnicodeDecodeError):
            raise VtliveError("that is not an OSC message with UTF-8 text") from None
        parts = _ADDRESS.fullmatch(message.address)
        if parts is None or parts[2] not in USAGE:
            verbs = ", ".join(USAGE)
            raise VtliveError(f"{message.address[:100]!r} is not /vtlive/STREAM/ followed by one of {verbs}")
        return Command(parts[1], parts[2], message.params)

    def _require(self, pattern: str) -> str:
        """The arguments' kinds, s for text and n for a number, which must match a pattern."""
        kinds = "".join({str: "s", int: "n", float: "n"}.get(type(argument), "?") for argument in self.arguments)
        if not re.fullmatch(pattern, kinds):
            raise VtliveError(f"`{self.verb}` takes {USAGE[self.verb]}, not {reprlib.repr(self.arguments)}")
        return kinds

    def settings(self) -> OpenArguments:
        self._require("(s[sn])*")
        given = dict(zip(self.arguments[::2], self.arguments[1::2], strict=True))
        alphabet, rate = alphabet_named(str(given.pop("alphabet", "ipa"))), given.pop("rate", 1.0)
        if isinstance(rate, str) or not given.keys() <= set(_STREAM_OPTIONS):
            raise VtliveError(f"`open` takes {USAGE['open']}, not {reprlib.repr(self.arguments)}")
        if rate != 1:
            from vtlive.phones.speak import RATES

            if not RATES[0] <= rate <= RATES[1]:
                raise VtliveError(f"the rate is a speed from {RATES[0]} to {RATES[1]}, with 1 as normal, not {rate:g}")
        return OpenArguments(given, alphabet, rate)

    def message(self, settings: OpenArguments) -> dict[str, Any]:
        """The same request in the protocol. For `text` this takes as long as speaking it, so give it a thread."""
        arguments = self.arguments
        base = {"stream": self.stream, "options": settings.options or None, "alphabet": settings.alphabet}
        match self.verb:
            case "phones":
                spans = (found.span() for found in re.finditer("sn+", self._require("(snn?)+")))
                names = ("phone", "duration_ms", "pitch_hz")
                phones = [dict(zip(names, arguments[start:stop], strict=False)) for start, stop in spans]
                return base | {"type": "phones", "phones": phones}
            case "text":
                return base | self._spoken(settings)
            case "hold":
                self._require("sn{0,2}")
                return base | {"type": "hold"} | dict(zip(("phone", "pitch_hz", "level_db"), arguments, strict=False))
            case "pitch" | "level":
                self._require("n")
                return base | {"type": "hold", "pitch_hz" if self.verb == "pitch" else "level_db": arguments[0]}
            case "open":
                return {"type": "open", "stream": self.stream} | settings.options
        return {"type": self.verb, "stream": self.stream}  # a button's value, if one came along, means nothing

    def _spoken(self, settings: OpenArguments) -> dict[str, Any]:
        from vtlive.phones.speak import speak  # espeak-ng is loaded only for those who send text

        self._require("[sn]+")
        # Pure Data and Max split text into words, and send the numbers among them as numbers.
        text = " ".join(f"{word:.7g}" if isinstance(word, float) else str(word) for word in self.arguments)
        options = {"language": "en"} | settings.options
        phones = [
            {"phone": spell(timed.phone), "duration_ms": float(timed.duration_ms), "pitch_hz": timed.pitch_hz}
            for timed in speak(text, options["language"], settings.rate).phones
        ]
        return {"type": "phones", "phones": phones, "alphabet": "ipa", "options": options}
