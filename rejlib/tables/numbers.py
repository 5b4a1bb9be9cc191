"""Numbers as people write them: 1234.5, 1.234,5, 1 234,5, $1,234.50, (12), 12%.

Most cells can be read in one way only. The exception is a cell such as 4.095, which
is a little over four or a little over four thousand. ``decimals`` settles those.
"""

import math
import re
import unicodedata
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rejlib.tables.cells import Cell, fold

TRUTH = {"true": 1.0, "false": 0.0}
CURRENCY = r"[$€£¥₹₩₽₺₪]"
DRESSED = re.compile(
    rf"(?P<open>\(?)(?P<sign>[-+]?) ?(?P<prefix>{CURRENCY}?) ?(?P<inner>[-(]?)"
    r"(?P<digits>[\d.,' ]*\d\.?)(?P<exponent>(e[-+]?\d+)?)"
    rf" ?(?P<suffix>({CURRENCY}|%)?)(?P<close>[-)]?)"
)
#: For each decimal mark, digits that may be grouped in threes, or as in India.
DIGITS = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}([,' ]\d{2,3})*[,' ]\d{3})(\.\d*)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}([.' ]\d{3})+)(,\d+)?"),
}
#: The commonest cells, which need none of the patterns above.
PLAIN = re.compile(r"-?(?:0|[1-9]\d{0,19})(?:[.,]\d{1,30})?(?:[eE][-+]\d\d)?")
OTHER_MARK = {".": ",", ",": "."}


class Number(NamedTuple):
    """A cell's value if the decimal mark is a point, and if it is a comma.

    The value is NaN under a mark that the cell rules out.
    """

    point: float
    comma: float
    unit: str = ""
    has_both_marks: bool = False


def parse(cell: Cell) -> Number | None:
    """Return the ways to read a cell as a finite number, or None if there are none."""
    if isinstance(cell, float):
        return Number(cell, cell)
    # fold() would turn the power in 10² into a plain digit.
    if any(unicodedata.category(letter) == "No" for letter in cell):
        return None
    text = fold(cell).replace("−", "-").replace("’", "'")
    if text in TRUTH:
        return parse(TRUTH[text])
    parts = DRESSED.fullmatch(text)
    if parts is None:
        return None
    signs = "".join(parts.group("open", "sign", "inner", "close"))
    if signs not in ("", "+", "-", "()"):
        return None
    sign = "-" if signs in ("-", "()") else ""
    scale = 100 if parts["suffix"] == "%" else 1
    digits, values = parts["digits"].strip(), {}
    for mark, pattern in DIGITS.items():
        bare = re.sub(rf"[^\d{mark}]", "", digits).replace(mark, ".")
        # No one marks the thousands before an exponent: 1.234e5 is not ambiguous.
        is_odd = parts["exponent"] and len(bare) < len(digits)
        if pattern.fullmatch(digits) and not is_odd:
            values[mark] = float(sign + bare + parts["exponent"]) / scale
    if not values or not all(map(math.isfinite, values.values())):
        return None
    point, comma = values.get(".", math.nan), values.get(",", math.nan)
    grouped = len(re.findall("[.,]", digits)) > 1
    return Number(point, comma, parts["prefix"] + parts["suffix"], grouped)


def parse_plain(cells: list[str]) -> dict[str, NDArray]:
    """Return the values of many `PLAIN` cells under each mark, as `parse` would."""
    values = np.array([float(cell.replace(",", ".")) for cell in cells])
    texts = np.array(cells, dtype=str)
    fourth_last = np.strings.str_len(texts) - 4
    in_range = (abs(values) >= 1) & (abs(values) < 1000)
    under = {}
    for mark, other in OTHER_MARK.items():
        position = np.strings.find(texts, other)
        marks_thousands = in_range & (position == fourth_last)
        if_other = np.where(marks_thousands, np.rint(1000 * values), np.nan)
        under[mark] = np.where(position < 0, values, if_other)
    return under
