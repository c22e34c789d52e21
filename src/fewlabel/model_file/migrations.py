"""Bringing the ``model.json`` of an earlier format up to the present one."""

from typing import Any


def _to_format_2(manifest: dict[str, Any]) -> None:
    # Format 1 marked every prediction for review with a threshold that no confidence reaches.
    usage = manifest["usage"]
    threshold = usage.pop("review_below")
    usage["marks_review"] = threshold is not None
    usage["accept_from"] = threshold if threshold is not None and threshold <= 1 else None
    manifest["fitted"]["costs"] = None
    for step in manifest["fitted"]["model"]["steps"]:
        operation = step["operation"]
        if operation["kind"] == "scaler":
            operation["arcsinh"] = operation.pop("tame")
        if operation["kind"] == "embedding":  # which was read in this one way, whatever the model
            reading = {"pooling": "mean", "prompt": "", "max_tokens": 256}
            encoder = {"kind": "onnx_encoder", "model": operation.pop("model"), "digest": None}
            operation["encoder"] = encoder | reading


_MIGRATIONS = (_to_format_2,)
FORMAT = len(_MIGRATIONS) + 1


def migrated(manifest: dict[str, Any]) -> dict[str, Any]:
    """The manifest, changed in place by each migration that came after its format."""
    for migrate in _MIGRATIONS[manifest["format_version"] - 1 :]:
        migrate(manifest)
    return manifest
