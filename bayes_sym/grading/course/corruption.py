"""Detect answers that a spreadsheet or an export may have corrupted. A person marks those."""

import re
from datetime import date, timedelta

from bayes_sym.grading.answer import Check, Key, is_correct_answer
from bayes_sym.grading.course.lost_scripts import detect_lost_scripts
from bayes_sym.grading.course.sheet import Response
from bayes_sym.io.table import DateCell

_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz]|janv|f[eé]vr?|avr|ene|abr|ago|dic)[a-zé]*\.?"
_DATE = re.compile(
    rf"(?:\d\d?[-./ ]+{_MONTH}(?:[-./ ]+\d{{2,4}})?|{_MONTH}[-./ ]+\d{{1,4}}(?:[-./, ]+\d{{2,4}})?"
    r"|\d\d?([-./])\d\d?\1(?:(?:19|20)\d\d|\d\d)|(?:19|20)\d\d([-./])\d\d?\2\d\d?)(?:[ T]\d\d?:[\d:]+(?: ?[ap]m)?)?",
    re.IGNORECASE,
)
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[?!]|#N/A")
_DATE_SERIAL = re.compile(r"4[3-9]\d{3}")  # days since `_SERIAL_EPOCH`, for the years 2017 to 2036
_SERIAL_EPOCH = date(1899, 12, 30)
_DECIMAL = re.compile(r"-?\d+(\.\d+)?")


def detect_cell_corruption(cell: str) -> str:
    """Return a warning if a spreadsheet converted `cell` to a date or an error value, and "" otherwise."""
    if isinstance(cell, DateCell) or (len(cell) < 40 and _DATE.fullmatch(cell)):
        return "A spreadsheet seems to have turned this answer into a date."
    if _SPREADSHEET_ERROR.fullmatch(cell):
        return "A spreadsheet took this answer for a formula, and left only its own error."
    return ""


def detect_answer_corruption(key: Key, response: Response, result: Check, timeout: float) -> str:
    """Return a warning if `response`, which `result` does not accept, may be a corrupted correct answer."""
    text = response.text
    if _DATE_SERIAL.fullmatch(text):
        day = _SERIAL_EPOCH + timedelta(int(text))
        for fraction in (f"{day.month}/{day.day}", f"{day.day}/{day.month}"):
            if is_correct_answer(key, fraction, timeout):
                return f"A spreadsheet seems to have turned {fraction} into a date, and the date into this number."
    if response.may_lack_trailing_zeros and result.diagnosis == "too few digits" and _DECIMAL.fullmatch(text):
        for zero_count in range(1, key.digits + 1):
            padded = text + ("" if "." in text else ".") + "0" * zero_count
            if is_correct_answer(key, padded, timeout):
                return f"It is right if it was typed as {padded}; a workbook drops final zeros."
    if response.may_lack_scripts and result.mark == "incorrect":
        return detect_lost_scripts(key, text, timeout)
    return ""
