"""What every kind of encoder offers."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ClassVar, Self

from fewlabel.core import Array
from fewlabel.errors import InputError
from fewlabel.features.encoders.hub import folder_at_hand
from fewlabel.messages import Message


@dataclass(frozen=True)
class Encoder(ABC):
    """A network by its name, as a model file holds it. Only `fetch` ever downloads.

    Attributes
    ----------
    model : a Hugging Face name, or a folder
    digest : the hash of its files; None in a model file that is too old to have one
    """

    extra: ClassVar[str]
    packages: ClassVar[tuple[str, ...]]

    model: str
    digest: str | None

    @classmethod
    @abstractmethod
    def fetch(cls, model: str) -> Self | None:
        """The model, downloaded unless it is a folder. None if it has no weights of this kind."""

    @classmethod
    @abstractmethod
    def files(cls, folder: Path) -> list[Path]:
        """Those that decide its vectors. There are none where the weights are missing."""

    @abstractmethod
    def encode(self, inputs: Sequence[Any], n_threads: int) -> Array:
        """A vector of length one for each text or image."""

    @classmethod
    def is_installed(cls) -> bool:
        return all(map(find_spec, cls.packages))

    @classmethod
    def digest_of(cls, folder: Path) -> str:
        digests = (file_digest(file) for file in cls.files(folder))
        return hashlib.sha256(b"".join(digests)).hexdigest()

    @property
    def name(self) -> str:
        """What to call it in a report, which names no folder."""
        return Path(self.model).name if Path(self.model).is_absolute() else self.model

    def folder(self) -> Path:
        """Where its files are, once it is known that they are the ones that it had."""
        self._check_installed()
        folder = folder_at_hand(self.model)
        if not self.files(folder):
            is_local = Path(self.model).is_dir()
            raise InputError(
                Message("encoder_incomplete", folder=folder)
                if is_local
                else Message("encoder_not_fetched", model=self.model)
            )
        if self.digest not in (None, self.digest_of(folder)):
            raise InputError(Message("other_encoder", model=self.model))
        return folder

    def fetched_as(self, model: str) -> Self:
        """The same encoder from another place, or downloaded again."""
        self._check_installed()
        found = self.fetch(model)
        if found is None:
            raise InputError(Message("other_encoder", model=model))
        return replace(self, model=found.model)

    def identity(self) -> bytes:
        """The same for two encoders just when they give the same vectors."""
        settings = asdict(self) | {"model": None, "digest": self.digest_of(self.folder())}
        return hashlib.sha256(repr(settings).encode()).digest()

    def _check_installed(self) -> None:
        if not self.is_installed():
            raise InputError(Message("extra_missing", extra=self.extra))


def file_digest(file: Path) -> bytes:
    """The hash of a file, which is read again only if it has been saved since."""
    state = file.stat()
    return _digest(file.absolute(), (state.st_size, state.st_mtime_ns, state.st_ctime_ns))


@cache
def _digest(file: Path, stamp: tuple[int, ...]) -> bytes:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()
