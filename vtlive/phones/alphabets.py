"""ARPAbet, X-SAMPA and Praat's trigraphs in terms of the IPA, and the labels that mean silence."""

import re
import unicodedata

ALPHABET_TITLES = {"ipa": "IPA", "arpabet": "ARPAbet", "xsampa": "X-SAMPA"}
ALPHABETS = tuple(ALPHABET_TITLES)


def symbol_table(text: str) -> dict[str, str]:
    words = text.replace("◌", "").split()
    return dict(zip(words[::2], words[1::2], strict=True))


ARPABET_VOWELS = symbol_table("""
    IY i    IH ɪ    EY eɪ   EH ɛ    AE æ    AA ɑ    AO ɔ    OW oʊ   UH ʊ    UW u    AH ʌ    ER ɝ
    AY aɪ   AW aʊ   OY ɔɪ   AX ə    AXR ɚ   AX-H ə̥  IX ɪ    UX u    EL l̩    EM m̩    EN n̩    ENG ŋ̍
""")
ARPABET_CONSONANTS = symbol_table("""
    P p     B b     T t     D d     K k     G ɡ     CH tʃ   JH dʒ   M m     N n     NG ŋ
    F f     V v     TH θ    DH ð    S s     Z z     SH ʃ    ZH ʒ    HH h    L l     R ɹ     W w     Y j
    DX ɾ    NX ɾ̃    Q ʔ     HV ɦ    WH ʍ    H h     PCL p̚   BCL b̚   TCL t̚   DCL d̚   KCL k̚   GCL ɡ̚
""")
_UNSTRESSED = {"AH": "ə", "ER": "ɚ"}
_ARPABET_LABEL = re.compile(r"([A-Z-]+)([012]?)(?:_[BEIS])?")  # Kaldi adds the phone's place in its word

# Lower-case letters stand for themselves. The last line is national SAMPA: Czech, then French.
_XSAMPA = symbol_table(r"""
    A ɑ   B β   C ç   D ð   E ɛ   F ɱ   G ɣ   H ɥ   I ɪ   J ɲ   K ɬ   L ʎ   M ɯ   N ŋ   O ɔ   P ʋ   Q ɒ   R ʁ   S ʃ
    T θ   U ʊ   V ʌ   W ʍ   X χ   Y ʏ   Z ʒ   @ ə   { æ   } ʉ   1 ɨ   2 ø   3 ɜ   4 ɾ   5 ɫ   6 ɐ   7 ɤ   8 ɵ   9 œ
    & ɶ   ? ʔ   @\ ɘ  3\ ɞ  @` ɚ  3` ɝ  I\ ᵻ  U\ ᵿ  ?\ ʕ  <\ ʢ  >\ ʡ  h\ ɦ  j\ ʝ  l\ ɺ  p\ ɸ  r\ ɹ  s\ ɕ  v\ ʋ  x\ ɧ
    z\ ʑ  B\ ʙ  G\ ɢ  H\ ʜ  J\ ɟ  K\ ɮ  L\ ʟ  M\ ɰ  N\ ɴ  R\ ʀ  X\ ħ  O\ ʘ  |\ ǀ  !\ ǃ  =\ ǂ  |\|\ ǁ
    t` ʈ  d` ɖ  n` ɳ  l` ɭ  r` ɽ  s` ʂ  z` ʐ  r\` ɻ  b_< ɓ  d_< ɗ  g_< ɠ  J\_< ʄ  G\_< ʛ
    " ˈ   % ˌ   : ː   :\ ˑ  ` ˞   ' ʲ   ~ ◌̃   = ◌̩   _ ◌͡   - .   -\ ‿  || ‖  ^ ꜛ   ! ꜜ
    _~ ◌̃  _= ◌̩  _0 ◌̥  _v ◌̬  _h ʰ  _> ʼ  _t ◌̤  _k ◌̰  _w ʷ  _j ʲ  _G ˠ  _?\ ˤ  _e ◌̴  _O ◌̹  _c ◌̜  _+ ◌̟  _- ◌̠  _" ◌̈
    _x ◌̽  _r ◌̝  _o ◌̞  _A ◌̘  _q ◌̙  _d ◌̪  _a ◌̺  _m ◌̻  _N ◌̼  _^ ◌̯  _} ◌̚  _n ⁿ  _l ˡ  _X ◌̆
    _T ◌̋  _H ◌́  _M ◌̄  _L ◌̀  _B ◌̏  _R ◌̌  _/ ◌̌  _F ◌̂  _\ ◌̂
    P\ r̝  Q\ r̝̊  E/ e̞  O/ o̞  A/ a  &/ ø̞  U~/ ɛ̃
""")
_XSAMPA_SYMBOL = re.compile("|".join(map(re.escape, sorted(_XSAMPA, key=len, reverse=True))))

# What follows the backslash in Praat.
_TRIGRAPHS = symbol_table("""
    t. ʈ  d. ɖ  j- ɟ  gs ɡ  gc ɢ  ?- ʡ  ?g ʔ  mj ɱ  n. ɳ  nj ɲ  ng ŋ  nc ɴ  bc ʙ  rc ʀ  fh ɾ  f. ɽ  rl ɺ  ff ɸ  bf β
    tf θ  dh ð  sh ʃ  zh ʒ  s. ʂ  z. ʐ  cc ɕ  zc ʑ  c, ç  jc ʝ  gf ɣ  cf χ  ri ʁ  h- ħ  9e ʕ  hc ʜ  9- ʢ  h^ ɦ  l- ɬ
    lz ɮ  vs ʋ  rt ɹ  r. ɻ  ml ɰ  l. ɭ  yt ʎ  lc ʟ  l~ ɫ  wt ʍ  ht ɥ  hj ɧ  b^ ɓ  d^ ɗ  j^ ʄ  g^ ɠ  G^ ʛ  O. ʘ  |1 ǀ
    |2 ǁ  |- ǂ  tS ʧ  ts ʦ  be β  te θ  ci χ  ep ɛ
    i- ɨ  u- ʉ  mt ɯ  ic ɪ  yc ʏ  hs ʊ  o/ ø  e- ɘ  o- ɵ  rh ɤ  sw ə  sr ɚ  ef ɛ  oe œ  er ɜ  kb ɞ  vt ʌ  ct ɔ  ae æ
    at ɐ  Oe ɶ  as ɑ  ab ɒ  a~ ã  o~ õ  ^m ᵐ  ^n ⁿ  ^N ᵑ
    '1 ˈ  '2 ˌ  :f ː  .f ˑ  hr ˞  ap ʼ  _u ‿  li ◌͡  ^h ʰ  ^H ʱ  ^j ʲ  ^w ʷ  ^Y ᶣ  ^g ˠ  ^9 ˁ  ^? ˀ  ^l ˡ
    |v ◌̩  0v ◌̥  0^ ◌̊  Tv ◌̞  T^ ◌̝  T( ◌̘  T) ◌̙  -v ◌̠  +v ◌̟  :v ◌̤  ~v ◌̰  Nv ◌̪  Uv ◌̺  Dv ◌̻  nv ◌̯  3v ◌̹  cv ◌̜
    ~^ ◌̃  ~< ◌̴  :^ ◌̈  N^ ◌̆  cn ◌̚  '^ ◌́  `^ ◌̀  -^ ◌̄  ^^ ◌̂  v^ ◌̌
""")

# Keyboard stand-ins and retired letters. Decomposing splits ç, which is a letter of its own.
_IPA_STAND_INS = str.maketrans(
    symbol_table("g ɡ  : ː  ’ ʼ  ǝ ə  ε ɛ  ɩ ɪ  ɷ ʊ  ʦ t͡s  ʣ d͡z  ʧ t͡ʃ  ʤ d͡ʒ  ʨ t͡ɕ  ʥ d͡ʑ  ◌͜ ◌͡  ᵐ m͡  ᵑ ŋ͡  ᶮ ɲ͡")
)

_PAUSE_LABEL = re.compile(
    r"""(?ix)
      (?: !?sil[be]? | silence | sp | spn | oov | unk | nsn | ssil | pau | pause | epi | brth | noise | dummy )
      (?:_[beis])?
    | h\# | [_\#+*‖…-]* | \|\|? | \.\.\. | <[^<>]*> | \+\w+\+ | \{[a-z]{2,}\} | \[(?:noise|laughter|sil|unk)\]
    """
)


def is_pause(label: str) -> bool:
    """Silence, or an aligner's mark for something that is not speech."""
    return _PAUSE_LABEL.fullmatch(label) is not None


def arpabet_to_ipa(label: str) -> tuple[str, bool] | None:
    """The IPA, and whether it is marked as unstressed."""
    match = _ARPABET_LABEL.fullmatch(label.upper()) if label.isascii() else None
    name, stress = match.groups() if match else ("", "")
    if name in ARPABET_VOWELS:
        weak = stress == "0" or name == "IX"
        return (_UNSTRESSED if weak and name in _UNSTRESSED else ARPABET_VOWELS)[name], weak
    return (ARPABET_CONSONANTS[name], False) if name in ARPABET_CONSONANTS and not stress else None


def xsampa_to_ipa(text: str) -> str:
    text = re.sub(r"^=([lmnN])", r"\1=", text)  # national SAMPAs put the syllabic mark first
    return _XSAMPA_SYMBOL.sub(lambda match: _XSAMPA[match[0]], text)


def trigraphs_to_ipa(text: str) -> str:
    return re.sub(r"\\(..)", lambda match: _TRIGRAPHS.get(match[1], match[0]), text)


def normal_ipa(text: str) -> str:
    """One spelling of each letter, with every diacritic a character of its own."""
    text = unicodedata.normalize("NFD", text).translate(_IPA_STAND_INS).replace("c\u0327", "ç")
    text = re.sub(r"(?<![^\s/\[ˈˌ.])ⁿ(?=\w)", "n\u0361", text)
    # An apostrophe is an ejective at the end of a label, and a stress mark anywhere else.
    return re.sub(r"(?<=[ptkqcsʃ])'(?!\S)", "ʼ", text).replace("'", "ˈ")
