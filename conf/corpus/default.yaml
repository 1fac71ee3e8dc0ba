language: en
url: null
sha256: null
valid: null
test: null
min_minutes: 1
lexicon: null
