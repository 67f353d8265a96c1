"""Swedish rt, which espeak-ng often says as a plain t: kort as kott."""

import re


def with_retroflex_t(phones: list[str], spelling: str) -> list[str]:
    """A word's phones, with ʈ for each t that is spelt rt and has lost its r."""
    after_r = iter(re.findall("(r?)(?:t+(?![tj]|ion)|dt)", spelling.lower()))
    mended = []
    for before, phone in zip(["", *phones], phones, strict=False):
        lost_r = phone in ("t", "tː") and next(after_r, "") and before != "r"
        mended.append(phone.replace("t", "ʈ") if lost_r else phone)
    return mended
