"""Finding the numbers that an XLSX sheet shows otherwise than they are read, as 50% for 0.5 and 007 for 7."""

import re
from contextlib import suppress
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

from proofboard.engine import limits
from proofboard.engine.wording import listed

_BUILT_IN = {"9": "0%", "10": "0.00%"}
_LITERAL = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]')
_DISGUISES = {"percent format (50% reads as 0.5)": r"%", "leading zeros (007 reads as 7)": r"^00"}
_STYLED_NUMBER = re.compile(rb' r="([A-Z]{1,3})\d{1,7}" s="(\d{1,9})"(?: t="n")?>')
_LARGEST_PART = 20 * limits.MB


def format_notes(path: Path, sheet: str) -> list[str]:
    """For a workbook whose size has been checked. Other kinds than XLSX get none."""
    if not is_zipfile(path):
        return []
    with ZipFile(path) as archive:
        codes = _codes(archive)
        styles = {what: found for what, sign in _DISGUISES.items() if (found := _styles_with(sign, codes))}
        xml = _sheet(archive, sheet) if styles else b""
    return [
        f"Numbers in {'columns' if len(columns) > 1 else 'column'} {listed(columns)} are read without their {what}. "
        "To keep what Excel shows, save the sheet as “CSV UTF-8”."
        for what, found in styles.items()
        if (columns := _columns_with(found, xml))
    ]


def _codes(archive: ZipFile) -> list[str]:
    """Each style's number format."""
    styles = _part(archive, "xl/styles.xml")
    own = {entry.get("numFmtId", ""): entry.get("formatCode", "") for entry in styles.iterfind("{*}numFmts/*")}
    codes = _BUILT_IN | own
    return [codes.get(style.get("numFmtId", ""), "") for style in styles.iterfind("{*}cellXfs/*")]


def _styles_with(sign: str, codes: list[str]) -> list[int]:
    return [style for style, code in enumerate(codes) if re.search(sign, _LITERAL.sub("", code))]


def _sheet(archive: ZipFile, name: str) -> bytes:
    sheets = _part(archive, "xl/workbook.xml").iterfind("{*}sheets/*")
    ids = [value for one in sheets if one.get("name") == name for key, value in one.items() if key.endswith("}id")]
    links = _part(archive, "xl/_rels/workbook.xml.rels")
    parts = [PurePosixPath("/xl", link.get("Target", "")).as_posix()[1:] for link in links if link.get("Id") in ids]
    return next((archive.read(part) for part in parts if part in archive.namelist()), b"")


def _columns_with(styles: list[int], xml: bytes) -> list[str]:
    """The letters of those that hold a number in one of these styles."""
    wanted = {str(style).encode() for style in styles}
    return list(dict.fromkeys(cell[1].decode() for cell in _STYLED_NUMBER.finditer(xml) if cell[2] in wanted))


def _part(archive: ZipFile, name: str) -> ElementTree.Element:
    """An empty element where it is missing, huge or broken: the cells can be read without it."""
    with suppress(KeyError, ElementTree.ParseError):
        if archive.getinfo(name).file_size <= _LARGEST_PART:
            return ElementTree.fromstring(archive.read(name))
    return ElementTree.Element("nothing")
