"""Split text in any language into words, with no dictionary and no stop list."""

import html
import re
import unicodedata

MAX_CHARACTERS = 12_000
"""Only a text's opening is read: it says what the resource is about, and it bounds the work."""

_UNSPACED = (
    "\u0e00-\u0eff"  # Thai, Lao
    "\u1000-\u109f"  # Myanmar
    "\u1780-\u17ff"  # Khmer
    "\u3040-\u30ff"  # kana
    "\u3400-\u9fff\U00020000-\U0003ffff"  # Han
)
_TOKEN = re.compile(rf"([{_UNSPACED}]+)|(\d+|[^\s\d{_UNSPACED}]+)")
_ACCENTS = range(0x300, 0x370)


class _Letters(dict[int, str]):
    """A `str.translate` table that blanks punctuation and drops accents.

    The `re` module's word class will not do: it cuts Hindi and Tamil words at every vowel sign.
    """

    def __missing__(self, code: int) -> str:
        character = chr(code)
        kept = character if unicodedata.category(character)[0] in "LMN" else " "
        self[code] = "" if code in _ACCENTS else kept
        return self[code]


_LETTERS = _Letters()


def words(text: str) -> list[str]:
    """The text's words, without case or accents. Scripts written without spaces give overlapping pairs."""
    decomposed = unicodedata.normalize("NFKD", html.unescape(text[:MAX_CHARACTERS]).casefold())
    plain = unicodedata.normalize("NFC", decomposed.translate(_LETTERS))
    found: list[str] = []
    for unspaced, word in _TOKEN.findall(plain):
        if word:
            found.append(word)
        else:
            found.extend(unspaced[i : i + 2] for i in range(max(len(unspaced) - 1, 1)))
    return found


def pieces(word: str) -> list[str]:
    """The word's runs of four characters, which it shares with its inflections and compounds."""
    marked = f"<{word}>"
    return [] if word.isdigit() else [marked[i : i + 4] for i in range(len(marked) - 3)]
