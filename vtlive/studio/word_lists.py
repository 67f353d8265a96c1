"""Words to practise: the built-in lists, and a therapist's own."""

import re
from pathlib import Path
from unicodedata import normalize

from vtlive.errors import VtliveError
from vtlive.files.naming import naming
from vtlive.files.table import TableHeader, find_header, read_rows
from vtlive.files.text import LOST_LETTERS, lost_letters
from vtlive.studio.practice_target import MAX_WORD_LENGTH, ListedWord, target_of

__all__ = ["LISTS", "MAX_WORD_LENGTH", "ListedWord", "read_word_list"]

MAX_WORDS = 5000
_MAX_BYTES = 2**21
_EXPLAINED_ROWS = 10  # further bad ones are only numbered


def _words(sound: str, words: str) -> list[ListedWord]:
    return [ListedWord(word, sound=sound) for word in words.split()]


def _pairs(one: str, other: str, words: str) -> list[ListedWord]:
    return [ListedWord(word, sound=(one, other)[place % 2]) for place, word in enumerate(words.split())]


def _alone(*sounds: str) -> list[ListedWord]:
    return [ListedWord(sound, sound, sound) for sound in sounds]


_VOWELS = "i heed ɪ hid eɪ hay ɛ head æ had ɑ hot ɔ hawk oʊ hoe ʊ hood u hoot ʌ hut ɝ heard"
LISTS: dict[str, list[ListedWord]] = {
    "r at the start": _words("ɹ", "red ray read rock run ring road rope rain rabbit rocket robot"),
    "r as a vowel": _alone("ɝ") + _words("ɝ", "her fur sir bird heard turn nurse shirt purple turtle"),
    "r after a vowel": _words("ɹ", "car far star door four more ear deer hair chair"),
    "r in clusters": _words("ɹ", "tree train green grass bread brown frog crab drum prize"),
    "s": _alone("s") + _words("s", "see sun sock soap sit seven messy icy bus house yes mouse"),
    "sh": _alone("ʃ") + _words("ʃ", "she shoe ship shop sheep shell ocean washing fish push wash dish"),
    "k": _words("k", "key car cow cup cap comb coffee monkey hockey back book duck"),
    "t": _words("t", "tea two toe top ten time table hotel guitar hat boat feet"),
    "l": _words("l", "leaf lamp lake lion look light lemon yellow balloon hello"),
    "Vowels": [ListedWord(word, sound=sound) for sound, word in re.findall(r"(\S+) (\S+)", _VOWELS)],
    "Vowels alone": _alone("i", "ɪ", "ɛ", "æ", "ɑ", "ɔ", "ʊ", "u", "ʌ", "ɝ"),
    "Pairs: r and w": _pairs("ɹ", "w", "red wed ring wing rake wake run won ride wide rich witch"),
    "Pairs: s and sh": _pairs("s", "ʃ", "see she sip ship sock shock sell shell seat sheet sign shine"),
    "Pairs: k and t": _pairs("k", "t", "key tea cap tap cool tool can tan cape tape back bat"),
    "Pairs: l and w": _pairs("l", "w", "led wed light white lake wake leak week line wine lip whip"),
    "Pairs: ee and i": _pairs("i", "ɪ", "sheep ship seat sit feet fit heel hill bean bin cheap chip"),
    "Pairs: e and a": _pairs("ɛ", "æ", "bed bad pen pan men man head had said sad bet bat"),
}

_HEADINGS = {
    "word": "(target |practice )?(word|phrase|text|item)s?|stimul(us|i)|mots?|wort|wörter|palabras?, target",
    "ipa": "ipa|api|(ipa |phonetic )?transcription|pronunciation|phonetics?",
    "sound": "(target )?(sound|phone|phoneme)s?|focus, target",
}


def _is_ipa(cell: str) -> bool:
    return bool(re.fullmatch(r"/.+/|\[.+\]", cell) or re.search("[\u0250-\u02b8\u02c8\u02d0θðŋ]", cell))


def _unheaded(cells: list[str]) -> list[ListedWord]:
    """Every cell is a word, but for numbering, and for a transcription after its word."""
    entries: list[ListedWord] = []
    for cell in cells:
        if _is_ipa(cell) and entries and not entries[-1].ipa:
            entries[-1] = ListedWord(entries[-1].word, cell.strip("/[]"))
        elif any(map(str.isalpha, cell)) or lost_letters(cell):
            word = re.sub(r"^(\d+[.)]|[-•*])\s+", "", cell)
            entries.append(ListedWord(word, word.strip("/[]") if _is_ipa(word) else ""))
    return entries


def _read(path: Path) -> list[tuple[int, ListedWord]]:
    """Each entry, with its row's number."""
    rows = [(at, [" ".join(normalize("NFC", cell).split()) for cell in cells]) for at, cells in read_rows(path)]
    rows = [row for row in rows if not row[1][0].startswith("#") or TableHeader(row[1], _HEADINGS).at]

    def is_header(header: TableHeader) -> bool:
        """Further down a plain list, "word" is a word."""
        return len(header.at) > 1 or ("word" in header.at and sum(map(bool, header.cells)) > 1)

    header, body = find_header(rows, _HEADINGS, is_header)
    if header is None:
        header, body = find_header(rows, _HEADINGS, lambda header: header.cells is rows[0][1] and "word" in header.at)
    if header is None:
        return [(number, entry) for number, cells in body for entry in _unheaded(cells)]
    if "word" not in header.at:
        raise VtliveError("its heading has no column called 'word'")
    found = (
        (number, {name: cell.strip("/[]") for name, cell in header.fields(cells).items()}) for number, cells in body
    )
    return [
        (number, ListedWord(**fields)) for number, fields in found if re.search(r"[^\W_]|[?\ufffd]", fields["word"])
    ]


def _fault(entry: ListedWord, language: str | None) -> str | None:
    for text in (entry.word, entry.ipa, entry.sound):
        if lost_letters(text) or ("?" in text and text is not entry.word):
            return f"{text[:40]!r} {LOST_LETTERS}"
    try:
        if entry.ipa or entry.sound:
            target_of(entry, language)
    except VtliveError as error:
        return str(error)
    return None


def read_word_list(path: Path, language: str | None = "en") -> list[ListedWord]:
    """Words in lines or cells; or a table with a `word` column, and perhaps `ipa` and `sound`."""
    with naming(path):
        if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers", ".docx", ".doc", ".rtf", ".pdf"):
            raise VtliveError("save it as CSV or plain text first")
        if path.stat().st_size > _MAX_BYTES:
            raise VtliveError(f"it is larger than a word list's limit of {_MAX_BYTES >> 20} MB")
        rows = _read(path)
        entries = [entry for _, entry in rows]
        if not 0 < len(entries) <= MAX_WORDS:
            raise VtliveError(f"it has {len(entries):,} words, and a list takes from 1 to {MAX_WORDS:,}")
        if long := next((entry.word for entry in entries if len(entry.word) > MAX_WORD_LENGTH), None):
            raise VtliveError(f"'{long[:20]}...' is longer than the limit of {MAX_WORD_LENGTH} characters")
        faults = {entry: _fault(entry, language) for entry in set(entries)}
        if bad := [(number, fault) for number, entry in rows if (fault := faults[entry])]:
            lines = [f"row {number}: {fault}" for number, fault in bad[:_EXPLAINED_ROWS]]
            others = ", ".join(str(number) for number, _ in bad[_EXPLAINED_ROWS:])
            raise VtliveError("\n".join([*lines, f"and rows {others}"] if others else lines))
        return entries
