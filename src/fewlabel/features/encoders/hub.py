"""Finding a model's files: in a folder, in Hugging Face's cache, or on the hub."""

from collections.abc import Sequence
from pathlib import Path

from fewlabel.errors import InputError
from fewlabel.messages import Message


def stable_name(model: str) -> str:
    """What finds the model from any working folder."""
    return str(Path(model).resolve()) if Path(model).is_dir() else model


def download(model: str, patterns: Sequence[str]) -> Path:
    """The model's folder, with those of its files that match."""
    try:
        return _snapshot(model, patterns, is_offline=False)
    except Exception as error:  # the hub's client has many kinds, from bad names to no network
        raise InputError(Message("encoder_not_found", model=model)) from error


def folder_at_hand(model: str) -> Path:
    """The model's folder, found without the network."""
    try:
        return _snapshot(model, (), is_offline=True)
    except Exception as error:
        raise InputError(Message("encoder_not_fetched", model=model)) from error


def _snapshot(model: str, patterns: Sequence[str], *, is_offline: bool) -> Path:
    if Path(model).is_dir():
        return Path(model).resolve()
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    with disable_progress_bars():
        found = snapshot_download(model, allow_patterns=list(patterns), local_files_only=is_offline)
    return Path(str(found))
