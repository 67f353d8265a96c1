"""One utterance, "she" after 100 ms of silence, in every format."""

SHE = [("", 100), ("ʃ", 120), ("i", 180)]


def textgrid(tiers, short=False):
    """A TextGrid of interval tiers, from {name: [(start_s, end_s, label)]}."""
    end = max(entries[-1][1] for entries in tiers.values())
    lines = [("xmin = ", 0), ("xmax = ", end), ("tiers? ", "<exists>"), ("size = ", len(tiers))]
    for number, (name, entries) in enumerate(tiers.items(), 1):
        lines += [(f"item [{number}]:\nclass = ", '"IntervalTier"'), ("name = ", f'"{name}"')]
        lines += [("xmin = ", 0), ("xmax = ", end), ("intervals: size = ", len(entries))]
        for at, (start, stop, label) in enumerate(entries, 1):
            lines += [(f"intervals [{at}]:\nxmin = ", start), ("xmax = ", stop), ("text = ", f'"{label}"')]
    body = "".join(f"{'' if short else key}{value}\n" for key, value in lines)
    return f'File type = "ooTextFile"\nObject class = "TextGrid"\n\n{body}'


def eaf(tiers, times=(100, 220, 400)):
    slots = "".join(
        f'<TIME_SLOT TIME_SLOT_ID="t{at}"' + ("/>" if time is None else f' TIME_VALUE="{time}"/>\n')
        for at, time in enumerate(times)
    )
    head = '<?xml version="1.0" encoding="UTF-8"?>\n<ANNOTATION_DOCUMENT><HEADER TIME_UNITS="milliseconds"/>\n'
    return f"{head}<TIME_ORDER>{slots}</TIME_ORDER>\n{tiers}</ANNOTATION_DOCUMENT>\n"


def eaf_tier(name, *annotations, parent=None):
    """Each annotation is a label with its two slots, or with its parent and the annotation before it."""
    text = f'<TIER TIER_ID="{name}"' + (f' PARENT_REF="{parent}">' if parent else ">")
    for label, one, other in annotations:
        if isinstance(one, int):
            tag, links = "ALIGNABLE_ANNOTATION", f'TIME_SLOT_REF1="t{one}" TIME_SLOT_REF2="t{other}"'
        else:
            tag, links = "REF_ANNOTATION", f'ANNOTATION_REF="{one}"' + f' PREVIOUS_ANNOTATION="{other}"' * bool(other)
        value = f"<ANNOTATION_VALUE>{label}</ANNOTATION_VALUE>"
        text += f'<ANNOTATION><{tag} ANNOTATION_ID="{label}" {links}>{value}</{tag}></ANNOTATION>\n'
    return f"{text}</TIER>\n"


PHONES = [(0, 0.1, ""), (0.1, 0.22, "ʃ"), (0.22, 0.4, "i")]
WORDS = [(0, 0.1, ""), (0.1, 0.4, 'she ""said""\nsoftly')]

SAMPLES = {
    "long.TextGrid": textgrid({"words": WORDS, "phones": PHONES}),
    "short.textgrid": textgrid({"A": WORDS, "B": PHONES}, short=True),
    "maus.TextGrid": textgrid(
        {"KAN": [(0.1, 0.4, "Si")], "MAU": [(0, 0.1, "<p:>"), (0.1, 0.22, "S"), (0.22, 0.4, "i")]}
    ),
    "chronological.TextGrid": '"Praat chronological TextGrid text file"\n0 0.4 ! Time domain.\n2 ! Number of tiers.\n'
    '"IntervalTier" "phones" 0 0.4\n"TextTier" "tones" 0 0.4\n'
    '! phones:\n1 0.1 0.22\n "ʃ"\n2 0.2 "H*"\n1 0.22 0.4\n "i"\n',
    "htk.lab": "0 1000000 sil -12.5\n1000000 2200000 sil-sh+iy -3.1 SHE\n2200000 4000000 sh-iy -8\n",
    "hts.lab": "0 1000000 x^x-pau+sh=iy@x_x/A:0[2]\n1000000 1500000 x^pau-sh+iy=x@1_2/A:0-1+2[2]\n"
    "1500000 2200000 x^pau-sh+iy=x@1_2/A:0-1+2[3]\n2200000 4000000 pau^sh-iy+x=x@2_1/A:0[2]\n",
    "master.mlf": '#!MLF!#\n"*/sentence1.lab"\n1000000 2200000 sh\n2200000 4000000 iy\n.\n',
    "festival.lab": "separator ;\nnfields 1\n#\n0.100 125 pau\n0.220 125 sh\n0.400 125 iy\n",
    "audacity.txt": "0,100000\t0,220000\tʃ\n\\\t100\t4000\n0,220000\t0,400000\ti\n",
    "timit.PHN": "0 1600 h#\n1600 3520 sh\n3520 6400 iy\n",
    "mbrola.pho": "; she\n_ 100\nS 120\ni 180 0 100 (100,140)\n#\n",
    "kaldi.ctm": ";; phones\nword1 1 0.10 0.12 S_B 0.9\nword1 1 0.22 0.18 i_E 0.8\n",
    "durations.csv": "phone,duration\nsil,100\nʃ,120\ni,180\n",
    "excel.csv": "sep=;\nSession 4;;\n\nStart (s);End (s);Phone\n0,1;0,22;ʃ\n;;\n0,22;0,4;i\nTotal;0,4;\n",
    "unsorted.tsv": "label\tonset\tdur\ni\t220 ms\t180 ms\nʃ\t100 ms\t120 ms\n",
    "mfa.csv": "Begin,End,Label,Type,Speaker\n0.1,0.4,she,words,a\n0.1,0.22,SH,phones,a\n0.22,0.4,IY1,phones,a\n",
    "message.json": '{"alphabet": "xsampa", "phones": [{"phone": "", "duration_ms": 100}, '
    '{"phone": "S", "duration_ms": 120}, {"phone": "i", "duration_ms": 180}]}',
    "pairs.json": '[["sil", 0.1], ["ʃ", 0.12], ["i", 0.18]]',
    "mfa.json": '{"tiers": {"words": {"entries": [[0.1, 0.4, "she"]]}, '
    '"phones": {"entries": [[0.1, 0.22, "ʃ"], [0.22, 0.4, "i"]]}}}',
    "lines.jsonl": '{"phone": "ʃ", "startMs": 100, "endMs": 220}\n{"phone": "i", "startMs": 220, "endMs": 400}\n',
    "elan.eaf": eaf(eaf_tier("words", ("she", 0, 2)) + eaf_tier("A", ("ʃ", 0, 1), ("i", 1, 2), parent="words")),
    "elan.txt": "words\tAnn\t00:00:00.100\t100\t00:00:00.400\t400\t00:00:00.300\t300\tshe\n"
    "phones\t\t00:00:00.100\t100\t00:00:00.220\t220\t00:00:00.120\t120\tʃ\n"
    "phones\t\t00:00:00.220\t220\t00:00:00.400\t400\t00:00:00.180\t180\ti\n",
    "maus.par": "LHD: Partitur 1.3\nSAM: 16000\nLBD:\nORT: 0 she\nKAN: 0 Si\n"
    "MAU:\t0\t1599\t-1\t<p:>\nMAU:\t1600\t1919\t0\tS\nMAU:\t3520\t2879\t0\ti\n",
    "buckeye.phones": "signal s01.sd\nseparator ;\nnfields 1\n#\n 0.1 122 {B_TRANS}\n 0.22 122 sh; *\n 0.4 122 iy+1\n",
    "gentle.json": '{"transcript": "oh she", "words": [{"case": "not-found-in-audio", "word": "oh", "startOffset": 0}, '
    '{"word": "she", "start": 0.1, "end": 0.4, "phones": '
    '[{"duration": 0.12, "phone": "sh_B"}, {"duration": 0.18, "phone": "iy_E"}]}]}',
    "azure.json": '{"Offset": 1000000, "NBest": [{"Words": [{"Word": "she", "Offset": 1000000, "Duration": 3000000, '
    '"Phonemes": [{"Phoneme": "sh", "Offset": 1000000, "Duration": 1200000, "NBestPhonemes": [{"Phoneme": "s"}]}, '
    '{"Phoneme": "iy", "Offset": 2200000, "Duration": 1800000}]}]}, '
    '{"Words": [{"Word": "see", "Phonemes": [{"Phoneme": "s", "Offset": 1000000, "Duration": 1200000}]}]}]}',
}
