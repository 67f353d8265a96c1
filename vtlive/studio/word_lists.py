"""Words to practise: the built-in lists, and a therapist's own."""

import re
from dataclasses import dataclass
from pathlib import Path

from vtlive.errors import VtliveError
from vtlive.files.naming import naming
from vtlive.files.table import read_rows

MAX_WORDS, MAX_WORD_LENGTH = 5000, 80
_MAX_BYTES = 2**21
_TITLE_ROWS = 10


@dataclass(frozen=True)
class Entry:
    word: str
    ipa: str = ""  # in place of the word's usual transcription
    sound: str = ""  # the one to practise


def _words(sound: str, words: str) -> list[Entry]:
    return [Entry(word, sound=sound) for word in words.split()]


def _pairs(one: str, other: str, words: str) -> list[Entry]:
    return [Entry(word, sound=(one, other)[place % 2]) for place, word in enumerate(words.split())]


def _alone(*sounds: str) -> list[Entry]:
    return [Entry(sound, sound, sound) for sound in sounds]


_VOWELS = "i heed ɪ hid eɪ hay ɛ head æ had ɑ hot ɔ hawk oʊ hoe ʊ hood u hoot ʌ hut ɝ heard"
LISTS: dict[str, list[Entry]] = {
    "r at the start": _words("ɹ", "red ray read rock run ring road rope rain rabbit rocket robot"),
    "r as a vowel": _alone("ɝ") + _words("ɝ", "her fur sir bird heard turn nurse shirt purple turtle"),
    "r after a vowel": _words("ɹ", "car far star door four more ear deer hair chair"),
    "r in clusters": _words("ɹ", "tree train green grass bread brown frog crab drum prize"),
    "s": _alone("s") + _words("s", "see sun sock soap sit seven messy icy bus house yes mouse"),
    "sh": _alone("ʃ") + _words("ʃ", "she shoe ship shop sheep shell ocean washing fish push wash dish"),
    "k": _words("k", "key car cow cup cap comb coffee monkey hockey back book duck"),
    "t": _words("t", "tea two toe top ten time table hotel guitar hat boat feet"),
    "l": _words("l", "leaf lamp lake lion look light lemon yellow balloon hello"),
    "Vowels": [Entry(word, sound=sound) for sound, word in re.findall(r"(\S+) (\S+)", _VOWELS)],
    "Vowels alone": _alone("i", "ɪ", "ɛ", "æ", "ɑ", "ɔ", "ʊ", "u", "ʌ", "ɝ"),
    "Pairs: r and w": _pairs("ɹ", "w", "red wed ring wing rake wake run won ride wide rich witch"),
    "Pairs: s and sh": _pairs("s", "ʃ", "see she sip ship sock shock sell shell seat sheet sign shine"),
    "Pairs: k and t": _pairs("k", "t", "key tea cap tap cool tool can tan cape tape back bat"),
    "Pairs: l and w": _pairs("l", "w", "led wed light white lake wake leak week line wine lip whip"),
    "Pairs: ee and i": _pairs("i", "ɪ", "sheep ship seat sit feet fit heel hill bean bin cheap chip"),
    "Pairs: e and a": _pairs("ɛ", "æ", "bed bad pen pan men man head had said sad bet bat"),
}

_HEADINGS = {
    "word": r"(target |practice )?(word|phrase|text|item)s?|stimul(us|i)|mots?|wort|wörter|palabras?",
    "ipa": r"ipa|api|(ipa |phonetic )?transcription|pronunciation|phonetics?",
    "sound": r"(target )?(sound|phone|phoneme)s?|focus",
}


def _columns(cells: list[str]) -> dict[str, int]:
    """Where each field is, if this row is a heading."""
    names = [re.sub(r"[\W_]+", " ", re.sub(r"\(.*\)", "", cell)).strip().casefold() for cell in cells]
    found = {
        field: place
        for field, heading in _HEADINGS.items()
        for place, name in reversed(list(enumerate(names)))
        if re.fullmatch(heading, name)
    }
    if "target" in names:  # the word, unless another column is
        found.setdefault("sound" if "word" in found else "word", names.index("target"))
    if found.keys() == {"ipa", "sound"}:
        raise VtliveError("its heading has no column called 'word'")
    return found if "word" in found else {}


def _is_ipa(cell: str) -> bool:
    return bool(re.fullmatch(r"/.+/|\[.+\]", cell) or re.search("[\u0250-\u02b8\u02c8\u02d0θðŋ]", cell))


def _unheaded(cells: list[str]) -> list[Entry]:
    """Every cell is a word, but for numbering, and for a transcription after its word."""
    entries: list[Entry] = []
    for cell in cells:
        if _is_ipa(cell) and entries and not entries[-1].ipa:
            entries[-1] = Entry(entries[-1].word, cell.strip("/[]"))
        elif any(map(str.isalpha, cell)):
            word = re.sub(r"^(\d+[.)]|[-•*])\s+", "", cell)
            entries.append(Entry(word, word.strip("/[]") if _is_ipa(word) else ""))
    return entries


def read_word_list(path: Path) -> list[Entry]:
    """Words in lines or cells; or a table with a `word` column, and perhaps `ipa` and `sound`."""
    with naming(path):
        if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers", ".docx", ".doc", ".rtf", ".pdf"):
            raise VtliveError("save it as CSV or plain text first")
        if path.stat().st_size > _MAX_BYTES:
            raise VtliveError(f"it is larger than a word list's limit of {_MAX_BYTES >> 20} MB")
        rows = [cells for _, cells in read_rows(path) if not cells[0].startswith("#") or _columns(cells)]
        headings = [at for at, cells in enumerate(rows[:_TITLE_ROWS]) if _columns(cells)]
        # Further down a plain list, "word" is a word.
        heading = next((at for at in headings if sum(map(bool, rows[at])) > 1), 0 if 0 in headings else None)
        if heading is None:
            entries = [entry for cells in rows for entry in _unheaded(cells)]
        else:
            columns, body = _columns(rows[heading]), [cells for cells in rows[heading + 1 :] if cells != rows[heading]]
            found = [{name: "".join(cells[at : at + 1]).strip("/[]") for name, at in columns.items()} for cells in body]
            entries = [Entry(**cells) for cells in found if any(map(str.isalnum, cells["word"]))]
        if not 0 < len(entries) <= MAX_WORDS:
            raise VtliveError(f"it has {len(entries):,} words, and a list takes from 1 to {MAX_WORDS:,}")
        if long := next((entry.word for entry in entries if len(entry.word) > MAX_WORD_LENGTH), None):
            raise VtliveError(f"'{long[:20]}...' is longer than the limit of {MAX_WORD_LENGTH} characters")
        return entries
