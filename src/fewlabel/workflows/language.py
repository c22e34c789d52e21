"""Giving a workflow the language of its call."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar, cast

from fewlabel.errors import InputError, chosen_voice
from fewlabel.messages import speaking
from fewlabel.report.result import Result

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result", bound=Result)


def in_language(workflow: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Run in the language ``lang``. The result, or the error, keeps it after the call."""

    @wraps(workflow)
    def call(*arguments: _Parameters.args, **options: _Parameters.kwargs) -> _Result:
        voice = chosen_voice(cast(str | None, options.get("lang")))
        with speaking(voice):
            try:
                return workflow(*arguments, **options).in_voice(voice)
            except InputError as error:
                error.keep_voice(voice)
                raise

    return call
