"""The commands that we suggest, in a form that can be pasted."""

import re
import shlex
import sys

_PLAIN_IN_POWERSHELL = re.compile(r"[\w./\\:=-]+")
_SINGLE_QUOTES = re.compile("['‘’‚‛]")  # PowerShell takes each for the plain one


def command_line(*arguments: object) -> str:
    """For a POSIX shell, or on Windows for PowerShell."""
    quote = _for_powershell if sys.platform == "win32" else shlex.quote
    return " ".join(["dfsmn-tts", *(quote(str(argument)) for argument in arguments)])


def _for_powershell(text: str) -> str:
    doubled = _SINGLE_QUOTES.sub(r"\g<0>\g<0>", text)
    return text if _PLAIN_IN_POWERSHELL.fullmatch(text) else f"'{doubled}'"
