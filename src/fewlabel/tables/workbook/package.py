"""An ``.xlsx`` file as a ZIP of parts, of which we change a few and copy the rest."""

import io
import posixpath
import shutil
import zipfile
from collections.abc import Iterable, Sequence
from typing import IO, Any, TypeAlias
from urllib.parse import unquote

from lxml import etree

Element: TypeAlias = Any

_CONTENT_TYPES = "[Content_Types].xml"
_SPREADSHEET_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.{}+xml"
_MACRO_TYPE = "application/vnd.ms-excel.sheet.macroEnabled.main+xml"
_DECLARATION = b'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_FAST_COMPRESSION = 3
_NEEDS_ZIP64 = 500_000_000  # bytes of a part, which our columns may multiply


def parse(xml: bytes) -> Element:
    return etree.fromstring(xml, etree.XMLParser(resolve_entities=False, huge_tree=True))


def serialized(root: Element) -> bytes:
    return _DECLARATION + bytes(etree.tostring(root, encoding="utf-8"))


def append(parent: Element, tag: str, /, **attributes: object) -> Element:
    """A new last child, in its parent's namespace."""
    name = etree.QName(etree.QName(parent).namespace, tag)
    return etree.SubElement(parent, name, {key: str(value) for key, value in attributes.items()})


def insert(parent: Element, tag: str, after: Sequence[str], **attributes: object) -> Element:
    """A new child in the place that the schema gives it: behind all whose tags are ``after``."""
    earlier = [at for at, child in enumerate(parent) if local_name(child) in after]
    child = append(parent, tag, **attributes)
    parent.insert(max(earlier, default=-1) + 1, child)
    return child


def find_or_insert(parent: Element, tag: str, after: Sequence[str]) -> Element:
    found = parent.find("{*}" + tag)
    return insert(parent, tag, after) if found is None else found


def remove(element: Element) -> None:
    """Remove an element, and each parent that is left empty, which Excel would call damage."""
    parent = element.getparent()
    parent.remove(element)
    if "count" in parent.attrib:
        parent.set("count", str(len(parent)))
    if not len(parent):
        remove(parent)


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def is_set(element: Element, flag: str) -> bool:
    return element.get(flag) in ("1", "true")


class Package:
    """A part that nobody has asked to `edit` or `replace` is saved byte for byte."""

    def __init__(self, data: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        self._members = {_key(member.filename): member for member in self._archive.infolist()}
        self._edited: dict[str, Element] = {}
        self._replaced: dict[str, Iterable[bytes]] = {}
        self._added: dict[str, bytes] = {}
        self.workbook = next(iter(self.related("", "officeDocument")), "xl/workbook.xml")

    def has(self, name: str) -> bool:
        return _key(name) in self._members or name in self._added

    def open(self, name: str) -> IO[bytes]:
        if name in self._added:
            return io.BytesIO(self._added[name])
        return self._archive.open(self._members[_key(name)])

    def read(self, name: str) -> Element:
        """A part as it was."""
        with self.open(name) as stream:
            return parse(stream.read())

    def edit(self, name: str) -> Element:
        """A part whose changes are saved."""
        if _key(name) not in self._edited:
            self._edited[_key(name)] = self.read(name)
        return self._edited[_key(name)]

    def replace(self, name: str, chunks: Iterable[bytes]) -> None:
        self._replaced[_key(name)] = chunks

    def related(self, part: str, kind: str) -> list[str]:
        """The parts of one kind, such as ``table``, that ``part`` refers to."""
        links = self._links(part, kind)
        return [name for link in links if self.has(name := _target(part, link))]

    def sheet_part(self, sheet: str) -> str:
        entries = self._current(self.workbook).iter("{*}sheet")
        entry = next(entry for entry in entries if entry.get("name") == sheet)
        return self.linked_part(entry.get(_link_attribute(entry)))

    def linked_part(self, link_id: str) -> str:
        link = next(link for link in self._links(self.workbook, "") if link.get("Id") == link_id)
        return _target(self.workbook, link)

    def add(self, kind: str, stem: str, xml: bytes) -> tuple[str, str]:
        """Give the workbook a new part. This returns its name, and the ID of the link to it."""
        folder = posixpath.dirname(self.workbook)
        targets = (f"{stem}{number}.xml" for number in range(1, len(self._members) + 2))
        target = next(found for found in targets if not self.has(posixpath.join(folder, found)))
        name = posixpath.join(folder, target)
        self._added[name] = xml

        links = self.edit(_links_part(self.workbook))
        taken = {link.get("Id") for link in links}
        link_id = next(f"rId{n}" for n in range(1, len(taken) + 2) if f"rId{n}" not in taken)
        base = self._links(self.workbook, "worksheet")[0].get("Type").removesuffix("worksheet")
        append(links, "Relationship", Id=link_id, Type=base + kind, Target=target)
        content_type = _SPREADSHEET_TYPE.format(kind)
        append(self.edit(_CONTENT_TYPES), "Override", PartName=f"/{name}", ContentType=content_type)
        return name, link_id

    def add_hidden_sheet(self, title: str) -> None:
        sheets = self.edit(self.workbook).find("{*}sheets")
        namespace = etree.QName(sheets).namespace
        root = etree.Element(etree.QName(namespace, "worksheet"), nsmap={None: namespace})
        append(root, "sheetData")
        _, link_id = self.add("worksheet", "worksheets/sheet", serialized(root))
        sheet_id = 1 + max(int(entry.get("sheetId", 0)) for entry in sheets)
        entry = append(sheets, "sheet", name=title, sheetId=sheet_id, state="hidden")
        entry.set(_link_attribute(sheets[0]), link_id)

    def drop(self, kind: str) -> None:
        """Remove the workbook's part of this kind, if it has one."""
        for name in self.related(self.workbook, kind):
            del self._members[_key(name)]
            for link in list(self.edit(_links_part(self.workbook))):
                if link.get("Type", "").endswith(kind):
                    remove(link)
            for override in list(self.edit(_CONTENT_TYPES)):
                if _key(override.get("PartName", "")) == _key(name):
                    remove(override)

    def declare_macros(self, allowed: bool) -> None:
        """Excel opens a file only if this agrees with its extension."""
        for override in self.edit(_CONTENT_TYPES):
            if _key(override.get("PartName", "")) == _key(self.workbook):
                plain = _SPREADSHEET_TYPE.format("sheet.main")
                override.set("ContentType", _MACRO_TYPE if allowed else plain)

    def save(self, stream: IO[bytes], compress: bool = True) -> None:
        """The parts carry no date, so that equal workbooks are equal files."""
        method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
        sizes = {member.filename: member.file_size for member in self._members.values()}
        with zipfile.ZipFile(stream, "w", method, compresslevel=_FAST_COMPRESSION) as archive:
            for name, size in (sizes | dict.fromkeys(self._added, 0)).items():
                with archive.open(name, "w", force_zip64=size > _NEEDS_ZIP64) as part:
                    self._save_part(name, part)

    def _save_part(self, name: str, part: IO[bytes]) -> None:
        if _key(name) in self._edited:
            part.write(serialized(self._edited[_key(name)]))
        elif _key(name) in self._replaced:
            part.writelines(self._replaced[_key(name)])
        else:
            with self.open(name) as original:
                shutil.copyfileobj(original, part)

    def _current(self, name: str) -> Element:
        return self._edited[_key(name)] if _key(name) in self._edited else self.read(name)

    def _links(self, part: str, kind: str) -> list[Element]:
        name = _links_part(part)
        if not self.has(name):
            return []
        links = self._current(name).iter("{*}Relationship")
        return [link for link in links if link.get("Type", "").endswith(kind)]


def _key(name: str) -> str:
    """Programs differ in the case and the slashes of the names of parts."""
    return unquote(name).replace("\\", "/").lstrip("/").lower()


def _links_part(part: str) -> str:
    folder, file = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{file}.rels")


def _target(part: str, link: Element) -> str:
    path = posixpath.join(posixpath.dirname(part), link.get("Target").replace("\\", "/"))
    return posixpath.normpath(path).lstrip("/")


def _link_attribute(entry: Element) -> str:
    return next(str(name) for name in entry.attrib if name.endswith("}id"))
