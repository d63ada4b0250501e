"""The ways in which people and programs write "no value"."""

_SPREADSHEET_ERRORS = ("#n/a", "#na", "#nv", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "#wert!")

# In lower case. These are gaps in any column.
GAPS = ("", "na", "n/a", "n.a.", "<na>", "nan", "nat", "null", r"\n", "?", "??", ".", *_SPREADSHEET_ERRORS)
# A dash may also be a negative test.
DASHES = ("-", "--", "---", "–", "—", "−")
# Gaps among numbers or dates, but answers in their own right among categories.
GAP_WORDS = (
    *DASHES,
    *("missing", "unknown", "unk", "nk", "nd", "n.d.", "n/d", "k.a.", "refused", "don't know", "no answer"),
    *("not done", "not known", "not available", "not applicable", "not measured", "not recorded"),
    *("inf", "-inf", "infinity", "-infinity"),
)
_ALL = frozenset(GAPS + GAP_WORDS)


def is_gap_word(text: str) -> bool:
    return text.strip().lower() in _ALL
