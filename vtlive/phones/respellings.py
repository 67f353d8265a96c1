"""Usual spellings that espeak-ng misreads, and others that it reads as meant: patterns and replacements, in order."""

Respellings = tuple[tuple[str, str], ...]

_FATHA, _DAMMA, _KASRA, _SHADDA, _SUKUN, _FATHATAN = "\u064e\u064f\u0650\u0651\u0652\u064b"
_ALIF, _LAM, _WAW = "\u0627\u0644\u0648"
_START, _END = "(?<![\\w\u064b-\u0670])", "(?![\\w\u064b-\u0670])"  # of a word; to \b, a vowel mark ends one
_DOUBLED = f"[\u062a-\u0646]{_SHADDA}"
_PREFIX = f"{_START}([وفك]{_FATHA}|ب{_KASRA})"

# Unicode's normal forms put a consonant's vowel before the shadda that doubles it. espeak-ng then loses the vowel.
SHADDA_FIRST: Respellings = ((f"([\u064b-\u0650]){_SHADDA}", rf"{_SHADDA}\1"),)

ARABIC: Respellings = (
    *SHADDA_FIRST,
    ("ٱ", _ALIF),
    (_ALIF + _FATHATAN, _FATHATAN + _ALIF),  # both orders are written
    (f"{_START}الل{_SHADDA}?{_FATHA}?\u0670?ه(?=[{_FATHA}-{_SUKUN}]?{_END})", "أَلْلَاه"),
    (f"{_PREFIX}{_ALIF}{_LAM}(?={_DOUBLED})", r"\1"),  # the article after a prefix has no vowel
    (f"{_PREFIX}{_ALIF}(?={_LAM}{_SUKUN})", r"\1"),
    (f"{_START}{_ALIF}{_FATHA}?{_LAM}(?={_DOUBLED})", _ALIF + _FATHA),  # or it would be doubled twice
    (f"(?<={_DAMMA}{_WAW}|{_WAW}{_SUKUN}){_ALIF}{_END}", ""),  # silent in plural verbs
    (f"(?<={_FATHA})ة(?=[^\\S\n]*(?:[\n.,!?:،؛؟]|$))", ""),  # no t before a pause
)

URDU: Respellings = (
    *SHADDA_FIRST,
    (f"(\\w)(?:{_SHADDA}ھ|ھ{_SHADDA})", rf"\1{_SUKUN}\1ھ"),  # a long aspirate
    (f"{_FATHA}(?={_ALIF}|ہ{_END})", ""),  # one vowel, not two
)

DEVANAGARI: Respellings = (("\u0929", "न"),)  # the normal form of न with a nukta, which espeak-ng spells out

# Print seldom dots ё. These are common words that no word with е looks like.
_ADJECTIVE = "(?:ы[йехм]|ыми|ая|ую|о[ейм]|ого|ому)"
_WITH_YO = f"""ещё её моё твоё своё трёх четырёх вперёд мёд лёд пёс орёл актёр шофёр котёнок ёлк[аиуе] тёт[яиею]
    ребён(?:ок|к[ауе]|ком) (?:само|верто)лёт(?:[аыуе]|о[мв])? (?:по|при|на|у|во|подо|пере)?шёл
    (?:ид|пойд|прид|найд|уйд|жд|да|вста|пь|жив|зов|нес|вед|раст)ё(?:т|шь|м) поё(?:т|шь)
    чёрн{_ADJECTIVE} жёлт{_ADJECTIVE} зелён{_ADJECTIVE} тё(?:пл|мн){_ADJECTIVE} (?:вес|тяж)ёл{_ADJECTIVE}
    твёрд{_ADJECTIVE} четвёрт{_ADJECTIVE} серьёзн(?:о|{_ADJECTIVE}) лёгк(?:и[йехм]|ая|ую|ое)"""
RUSSIAN: Respellings = tuple(
    (rf"\b({before})е(?={after}\b)", r"\1ё") for before, after in (word.split("ё") for word in _WITH_YO.split())
)
