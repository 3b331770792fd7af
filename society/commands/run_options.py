"""The fields of `RunOptions` as a command's flags."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Annotated, Any, get_args, get_type_hints

from typer import Option

from society.runs.options import Flag, RunOptions

_DEFAULTS = RunOptions()
_FLAGS: dict[str, tuple[Any, Flag]] = {
    name: get_args(hint)
    for name, hint in get_type_hints(RunOptions, include_extras=True).items()
    if hasattr(hint, "__metadata__")
}


def with_run_options(command: Callable[..., None]) -> Callable[..., None]:
    """The command's first parameter is given the options. Their flags come after its arguments, before its own."""

    @wraps(command)
    def with_flags(**given: Any) -> None:
        command(RunOptions(**{name: _value(name, given.pop(name)) for name in _FLAGS}), **given)

    _, argument, *own = (
        each.replace(kind=Parameter.KEYWORD_ONLY) for each in signature(command).parameters.values()
    )
    parameters = [argument, *map(_parameter, _FLAGS), *own]
    vars(with_flags)["__signature__"] = Signature(parameters)
    with_flags.__annotations__ = {each.name: each.annotation for each in parameters}
    return with_flags


def has_choices(options: RunOptions) -> bool:
    """Whether any is given that bears on the results."""
    free = {name: getattr(_DEFAULTS, name) for name, (_, flag) in _FLAGS.items() if flag.may_change}
    return replace(options, **free) != _DEFAULTS


def option_of(name: str) -> Any:
    """Typer's description of the flag, which other commands may share."""
    flag, is_shown = _FLAGS[name][1], getattr(_DEFAULTS, name) not in ("", ())
    return Option(
        f"--{flag.repeated or name.replace('_', '-')}",
        metavar=flag.metavar or None,
        help=flag.help,
        show_default=is_shown,
    )


def _value(name: str, given: Any) -> Any:
    return tuple(given or ()) if _FLAGS[name][1].repeated else given


def _parameter(name: str) -> Parameter:
    types, flag = _FLAGS[name]
    kind: Any = (get_args(types) or (types,))[0]
    annotation: Any = Annotated[list[kind] if flag.repeated else kind, option_of(name)]
    default = None if flag.repeated else getattr(_DEFAULTS, name)
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
