"""What the characters are called, as screen readers say them."""

_ROWS = """
! exclamation mark | " quote | # hash | $ dollar | % percent | & ampersand | ' apostrophe
( left paren | ) right paren | * star | + plus | , comma | - dash | . dot | / slash | : colon
; semicolon | < less than | = equals | > greater than | ? question mark | @ at | [ left bracket
\\ backslash | ] right bracket | ^ caret | _ underscore | ` backtick | { left brace | } right brace
~ tilde | “ left quote | ” right quote | ‘ left single quote | ’ apostrophe | … ellipsis
"""
CHARACTER_NAMES = {
    **{row[0]: row[2:] for line in _ROWS.strip().splitlines() for row in line.split(" | ")},
    **{"|": "bar", " ": "space", "\t": "tab", "\n": "new line"},
}
