"""Options in messages. A template spells one as a flag between backticks: `--task regression`."""

import re

OPTION = re.compile(r"`--([a-z-]+)(?:([ =])([^`]+))?`")
_SWITCHES = {"balanced", "calibrate", "day-first", "exact-labels", "probabilities", "why"}
_OTHERS = {"month-first": "day_first=False", "start": "start()"}


def with_options(template: str, as_flags: bool) -> str:
    """The template with its options as they are typed on the command line, or else in Python.

    >>> template = "`--task regression`, `--blank {word}`, `--min-accuracy`, `--month-first`"
    >>> print(with_options(template, as_flags=False))
    task="regression", blank={word:literal}, min_accuracy, day_first=False
    """
    return OPTION.sub(_as_flag if as_flags else _as_parameter, template)


def _as_flag(option: re.Match[str]) -> str:
    return re.sub(r"\{(\w+)\}", r"{\1:shell}", option[0].strip("`"))


def _as_parameter(option: re.Match[str]) -> str:
    flag, _, value = option.groups()
    name = flag.replace("-", "_")
    if value is None:
        return _OTHERS.get(flag, f"{name}=True" if flag in _SWITCHES else name)
    if placeholder := re.fullmatch(r"\{(\w+)\}", value):
        return f"{name}={{{placeholder[1]}:literal}}"
    unquoted = value.strip("'\"")
    return f'{name}="{unquoted}"'
