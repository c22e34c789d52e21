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


# The constants that were in the code, and the keys that an earlier file may lack.
_IMPLIED_BEFORE_FORMAT_3: dict[str, dict[str, Any]] = {
    "model": {
        "novelty_rule": {
            "kind": "novelty_rule",
            "marked_from": 0.5,
            "most": 0.95,
            "remote_share": 0.02,
            "most_remote_share": 0.04,
            "significance": 1e-3,
        }
    },
    "class_blend": {"unlabeled_classes": [], "floor": 1e-12},
    "neighborhoods": {"decay": 4.0, "faintest": 12.0},
    "neighbor_index": {"n_probes": 10},
    "terms": {"level_weight": 0.35},
}


def _to_format_3(manifest: dict[str, Any]) -> None:
    def complete(value: Any) -> None:
        if isinstance(value, dict):
            value.update(_IMPLIED_BEFORE_FORMAT_3.get(value.get("kind", ""), {}) | value)
            value = list(value.values())
        for part in value if isinstance(value, list) else ():
            complete(part)

    complete(manifest["fitted"])
    manifest["usage"]["kind"] = "usage"


_MIGRATIONS = (_to_format_2, _to_format_3)
FORMAT = len(_MIGRATIONS) + 1


def migrated(manifest: dict[str, Any]) -> dict[str, Any]:
    """The manifest, changed in place by each migration that came after its format."""
    for migrate in _MIGRATIONS[manifest["format_version"] - 1 :]:
        migrate(manifest)
    return manifest
