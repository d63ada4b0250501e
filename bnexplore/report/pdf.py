"""The report as a PDF. All text reaches the template as JSON data, so none of it is ever read as markup."""

import json

from bnexplore.core.paths import ASSETS
from bnexplore.core.wording import listed
from bnexplore.figures.files import fonts, has_glyph
from bnexplore.report.content import Report
from bnexplore.report.setting import set_out


def report_pdf(report: Report) -> bytes:
    import typst

    document = set_out(report)
    document["notes"] += _missing_glyphs(json.dumps(document, ensure_ascii=False, default=lambda it: it.svg))
    inputs = {"report": json.dumps(document, default=lambda drawing: drawing.svg)}
    return typst.compile((ASSETS / "report.typ").read_bytes(), font_paths=fonts(), sys_inputs=inputs)


def _missing_glyphs(text: str) -> list[str]:
    missing = listed((f"U+{ord(letter):04X}" for letter in sorted(set(text)) if not has_glyph(letter)), "or", most=6)
    note = f"No font on this computer has {missing}, so boxes stand there. Rename the variable, or install a font."
    return [note] * bool(missing)
