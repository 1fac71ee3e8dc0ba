"""The closed word classes, which speakers usually leave unaccented."""

_WORDS = """
a an the this that these those some any each every
about after against among as at before between by for from in into of off on onto over per than
through to under until upon with within without
and but or nor so if because though although while whether unless
i me my we us our you your he him his she her it its they them their there
who whom whose which
am is are was were be been being has have had do does did
can could may might must shall should will would
i'm i've i'll i'd we're we've we'll we'd you're you've you'll you'd he's he'll he'd she's she'll
she'd it's it'll they're they've they'll they'd that's there's
"""
FUNCTION_WORDS = frozenset(_WORDS.split())
CLAUSE_OPENERS = frozenset(
    """and but because although though while whereas unless until when where which who whose
    if so since before after that""".split()
)
