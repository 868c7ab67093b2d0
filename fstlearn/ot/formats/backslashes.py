"""Praat's way to type other characters in ASCII: \\sw is ə, and M\\s{AX} has small capitals."""

import re
import unicodedata

# The two characters that follow the backslash, then what Praat 6.1.38 makes of them. Its Hebrew
# letters are left out, and so stay as they are typed.
_TRIGRAPHS = """
    !d¡ \"l“ \"p″ \"r” '1ˈ '2ˌ '^\u0301 'a' 'p′ +-± +v\u031f --– ->→ -^\u0304 -m− -v\u0320
    ..⋯ .3∴ .c· .fˑ /d∕ 0^\u030a 0v\u0325 3v\u0339 9-ʢ 9eʕ :-÷ :^\u0308 :fː :v\u0324 <-← <<«
    <=⇐ <>↔ <_≤ =/≠ =3≡ =>⇒ =~≅ >>» >_≥ ?-ʡ ?d¿ ?gʔ A\"Ä A'Á A;Ą A^Â A`À AeÆ AlΑ AoÅ At∀ A~Ã
    BeΒ C'Ć C,Ç C<Č CiΧ D-Đ D<Ď DeΔ Dv\u033b E\"Ë E'É E;Ę E<Ě E^Ê E`È EpΕ Er∃ EtΗ FIﬁ FLﬂ
    FiΦ G<Ǧ G^ʛ GaΓ I\"Ï I'Í I^Î I`Ì IoΙ KaΚ L/Ł LaΛ Lp£ MuΜ N'Ń N<Ň N^\u0306 NuΝ Nv\u032a
    N~Ñ O\"Ö O'Ó O.ʘ O/Ø O:Ő O^Ô O`Ò Oeɶ OmΩ OnΟ O|∅ O~Õ PiΠ PsΨ R<Ř RoΡ S'Ś S<Š SS§ SiΣ
    T(\u0318 T)\u0319 T<Ť TM™ T^\u031d TaΤ TeΘ ThÞ Tt⊥ Tv\u031e U\"Ü U'Ú U:Ű U^Û U`Ù UoŮ UpΥ
    Uv\u033a Vr√ XiΞ Y\"Ÿ Y'Ý Y=¥ Z!Ż Z'Ź Z<Ž ZeΖ [f[ ]f] ^#⇑ ^9ˁ ^?ˀ ^Gᶭ ^Hʱ ^Mᵚ ^Nᵑ ^Yᶣ
    ^^\u0302 ^fᶠ ^gˠ ^hʰ ^jʲ ^lˡ ^mᵐ ^nⁿ ^sˢ ^wʷ ^xˣ ^yʸ ^|↑ _#⇓ _u‿ _|↓ `^\u0300 a\"ä a'á
    a;ą a^â a_ª a`à abɒ aeæ alα an∧ aoå apʼ asɑ atɐ ayɒ a~ã b^ɓ bcʙ beβ bfβ bs\\ bu• c'ć c,ç
    c/¢ c<č c=⊂ ccɕ cfχ ciχ cl♣ cn\u031a co© ctɔ cu¤ cv\u031c d-đ d.ɖ d<ď d^ɗ dd∂ deδ dg°
    dhð di♦ e\"ë e'é e-ɘ e;ę e<ě e=∈ e^ê e`è efɛ epε eq⇔ erɜ etη eu€ f.ɽ f2ϕ f5❀ fdƒ ffɸ fhɾ
    fiφ g<ǧ g^ɠ gaγ gcɢ gfɣ gsɡ h-ħ h^ɦ hcʜ he♥ hjɧ hr˞ hsʊ htɥ i\"ï i'í i-ɨ i^î i`ì icɪ idɿ
    in∫ ioι irʅ j-ɟ j^ʄ jcʝ kaκ kbɞ l-ɬ l.ɭ l/ł laλ lcʟ li\u0361 lzɮ l~ɫ mjɱ mlɰ mtɯ muμ n'ń
    n.ɳ n<ň ncɴ ngŋ ni∩ njɲ no¬ nuν nv\u032f n~ñ o\"ö o'ó o+⊕ o-ɵ o/ø o2ϖ o:ő o^ô o_º o`ò
    oc∝ oeœ omω onο oo∞ or∨ ox⊗ o~õ pf☞ piπ psψ r.ɻ r<ř rcʀ re® rhɤ riʁ rlɺ roρ rtɹ s'ś s.ʂ
    s2ς s<š shʃ siσ sp♠ srɚ ssß su∑ swə t.ʈ t2ϑ t<ť tSʧ taτ teθ tfθ thþ tm™ tsʦ u\"ü u'ú u-ʉ
    u:ű u^û u`ù un_ uoů upυ uu∪ v^\u030c vsʋ vtʌ wtʍ xiξ xx× y\"ÿ y'ý ycʏ ytʎ z!ż z'ź z.ʐ
    z<ž zcʑ zeζ zhʒ |-ǂ |1ǀ |2ǁ |f| |v\u0329 ||¶ ~<\u0334 ~^\u0303 ~v\u0330 ~~≈
"""
_CHARACTERS = {entry[:2]: entry[2:] for entry in _TRIGRAPHS.split()}
_CHARACTERS |= {f"{mark} ": mark for mark in "#%^_"}
_NOTATION = re.compile(r"\\s\{([^}]*)\}|\\(..)")


def decode_backslashes(text: str) -> str:
    """Return text as Praat shows it, in NFC. Small capitals become lower case: M\\s{AX} is Max."""
    if "\\" not in text:
        return text
    return unicodedata.normalize("NFC", _NOTATION.sub(_decoded, text))


def _decoded(match: re.Match[str]) -> str:
    if match[1] is None:
        return _CHARACTERS.get(match[2], match[0])
    return decode_backslashes(match[1]).lower()
