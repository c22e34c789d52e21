"""Bring every catalog up to date with the English, or start one: `catalogs.py [LANGUAGE]`."""

import sys
from datetime import datetime
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po, write_po

import fewlabel
from fewlabel.messages import CATALOG
from fewlabel.messages.voice import DOMAIN, LOCALES

SOURCES = [("**.py", "python"), ("report/**.html", "jinja2"), ("**.js", "javascript")]
KEYWORDS = {"_": None, "N_": None, "option": (3,), "argument": (2,), "subcommand": (1,)}
UNDATED = datetime(2000, 1, 1)  # so that an update changes only what is new


def english():
    """Every message under its code, and every marked phrase."""
    template = Catalog(project=DOMAIN, creation_date=UNDATED)
    for code, text in CATALOG.items():
        template.add(text if isinstance(text, str) else tuple(text), context=code)
    package = Path(fewlabel.__file__).parent
    for _, _, phrase, _, _ in extract_from_dir(package, SOURCES, keywords=KEYWORDS):
        template.add(phrase)
    return template


def catalog_files():
    return sorted(LOCALES.glob(f"*/LC_MESSAGES/{DOMAIN}.po"))


def read(path):
    with path.open("rb") as stream:
        return read_po(stream, abort_invalid=True)


def write(path, catalog):
    """A message whose English has changed keeps its old translation, marked fuzzy."""
    catalog.update(english(), update_creation_date=False)
    for message in catalog:
        message.flags -= {"python-format", "python-brace-format"}  # our formats are our own
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as stream:
        write_po(stream, catalog, width=0, no_location=True, ignore_obsolete=True)


if __name__ == "__main__":
    for path in catalog_files():
        write(path, read(path))
    for language in sys.argv[1:]:
        path = LOCALES / language / "LC_MESSAGES" / f"{DOMAIN}.po"
        if not path.exists():
            write(path, Catalog(language, project=DOMAIN, fuzzy=False))
