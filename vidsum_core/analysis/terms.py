"""Texts as terms, so that "Volcanoes" meets "volcano", and "café" meets "cafe"."""

import re
import unicodedata
from functools import lru_cache

import snowballstemmer

# Scripts that put no spaces between words: Thai, Lao, Burmese, Khmer, kana and Han.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_IS_UNSPACED = re.compile(f"[{UNSPACED}]")
_TERM = re.compile(f"[{UNSPACED}]|[^\\s{UNSPACED}]+")
# English words that say nothing of a subject: grammar, and what a speaker says while thinking.
_EMPTY_WORDS = """
a about above actually after again ah all almost alright already also always am an and another any anybody anyone
anything anyway are aren around as at away back basically be because been before being between bit both but by
bye came can cannot come comes could couldn d did didn do does doesn doing don done down during each eh either else
enough er erm even ever every everybody everyone everything few fine folks for from get gets getting give go goes
going gonna good got great guess guys had has hasn have haven having he hello her here hers hey hi him his hmm
honestly how i if in into is isn it its itself just kind kinda know let like literally little ll look lot lots m made
make makes many may maybe me mean might mm moment more most much must my myself need never next no nor not nothing now
obviously of off oh ok okay on once one only onto or other our ours out over own perhaps please pretty probably put
quite rather re really right s said same say saying says see shall she should shouldn since so some somebody someone
something sorry sort still stuff such sure t take tell than thank thanks that the their them then there these they
thing things think this those though through to too uh um umm under until up upon us ve very wait wanna want was wasn
way we welcome well went were weren what whatever when where whether which while who whom whose why will with within
without won would wouldn yeah yep yes yet you your yours
"""
_EMPTY = frozenset(_EMPTY_WORDS.split())


def terms_of(text: str) -> list[str]:
    """In order. Where a script has no spaces, each character is a term."""
    return [_stem(word) for word in _words(text)]


def telling_terms(text: str) -> list[str]:
    """Those that can name a subject. Where a script has no spaces, pairs of characters."""
    words = _words(text)
    terms = []
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        if not _IS_UNSPACED.match(word):
            terms += [_stem(word)] * (word not in _EMPTY)
        elif _IS_UNSPACED.match(after):
            terms.append(f"{word} {after}")
        elif not _IS_UNSPACED.match(before):
            terms.append(word)
    return terms


def _words(text: str) -> list[str]:
    return _TERM.findall("".join(map(_plain, unicodedata.normalize("NFKC", text).casefold())))


@lru_cache(maxsize=1 << 14)
def _plain(character: str) -> str:
    """A Latin or Greek letter loses its accents. What is no part of a word becomes a space."""
    if unicodedata.category(character)[0] not in "LMN":
        return " "
    return unicodedata.normalize("NFD", character)[0] if character < "\u0400" else character


@lru_cache(maxsize=1 << 16)
def _stem(word: str) -> str:
    return str(snowballstemmer.stemmer("english").stemWord(word))  # a stemmer cannot be shared by threads
