"""Keep the passwords and keys in an address out of everything that is shown or saved."""

import re

_SCHEME = r"[a-z][a-z0-9+.-]+:/+"  # a Path leaves only one of the slashes
_HOST = r"(?:[\w.-]+|\[[\da-f:]+\])(?::\d{1,5})?"
_BARE = r"[^\s\\/:'\"]{2,}:[^\s\\]*@|[\w.-]+(?::\d+|\.\d+|\.local)/|[^\s?'\"]+\?\w+="
_ADDRESS = re.compile(rf"(?<![\w.])(?:{_SCHEME}|{_BARE})\S*?(?=['\"]?[.,:)]?(?:\s|$))", re.IGNORECASE)
_PARTS = re.compile(rf"({_SCHEME})?(?:[^/?#]*@)?({_HOST})(/[^?#@]*)?([?#][^@]*)?", re.IGNORECASE)
# A key can sit anywhere in a path, so only the words that cameras commonly use count as public.
_WORDS = "video|stream(ing)?|live|cam(era)?|webcam|feed|media|main|sub|ch(annels?)?|mjpe?g|h26[45]|cgi"
_PLAIN_PATH = re.compile(rf"([/._-]|({_WORDS}|(?<=[/a-z])\d{{1,3}}(?=[/.]|$)))*", re.IGNORECASE)


def is_address(text: str) -> bool:
    return bool(_ADDRESS.search(text) or re.match(r"\S+@|[\w-]+(\.[\w-]+)+/", text))


def public(address: str) -> str:
    """The scheme, the host and a plain path. Where it is unclear which part is the host, none is shown."""
    if not (parts := _PARTS.fullmatch(address)):
        start = re.match(_SCHEME, address, re.IGNORECASE)
        return f"{start[0] if start else ''}..."
    scheme, host, path, _ = parts.groups("")
    return scheme + host + (path if _PLAIN_PATH.fullmatch(path) else "/...")


def without_secrets(message: str) -> str:
    return _ADDRESS.sub(lambda found: public(found[0]), message)
