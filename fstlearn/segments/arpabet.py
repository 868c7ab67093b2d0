"""ARPAbet, the ASCII alphabet of CMUdict."""

import re

# Each phone, and its IPA. A vowel may end in a digit for its stress.
_PHONES = """
AA ɑ  AE æ  AH ʌ  AO ɔ  AW aʊ  AX ə  AXR ɚ  AY aɪ  EH ɛ  ER ɝ  EY eɪ  IH ɪ  IX ɨ  IY i  OW oʊ
OY ɔɪ  UH ʊ  UW u  UX ʉ  EL l̩  EM m̩  EN n̩
B b  CH tʃ  D d  DH ð  DX ɾ  F f  G ɡ  HH h  JH dʒ  K k  L l  M m  N n  NG ŋ  NX ɾ̃  P p  Q ʔ  R ɹ
S s  SH ʃ  T t  TH θ  V v  W w  WH ʍ  Y j  Z z  ZH ʒ
"""
ARPABET: dict[str, str] = dict(re.findall(r"(\S+) (\S+)", _PHONES))


def is_arpabet(symbol: str) -> bool:
    """Say whether a symbol is a phone, with or without a digit for stress."""
    return symbol in ARPABET or (
        symbol[:-1] in ARPABET and symbol[0] in "AEIOU" and symbol[-1] in "012"
    )
