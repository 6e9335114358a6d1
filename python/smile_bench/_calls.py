"""Checks the functions of a user's class against the calls that a run makes."""

import difflib
import inspect
from typing import Any

# The arguments of each call that gets rows. A last parameter for the rows' numbers may follow.
_ROW_CALLS = {
    "predict": ("x",),
    "learn": ("x", "y", "weight"),
    "observe": ("x",),
    "query": ("x", "probabilities"),
    "predict_many": ("X",),
    "learn_many": ("X", "y", "weights"),
}
_REPORTS = ("model_bytes", "take_alarm", "traces")
# By this similarity `trace` is a near miss of `traces`, and `tracks` is not.
_NEAR_MISS = 0.85


def row_calls(learner: type) -> dict[str, bool]:
    """Returns the class's calls that get rows, each with whether it takes the rows' numbers."""
    required = [_form_of(learner, name) for name in ("predict", "learn")]
    calls = {}
    for name in _ROW_CALLS:
        complaint = _complaint(learner, name)
        if complaint and name in required:
            raise TypeError(complaint)
        if not callable(getattr(learner, name, None)):
            if near := _misspelling(learner, name):
                raise _never_called(learner, near, name)
        elif not complaint:
            calls[name] = _is_numbered(_signature(learner, name), name)
    return calls


def doubts(learner: type) -> list[str]:
    """Describes the optional calls that may not do what the class's author expects."""
    complaints = filter(None, (_complaint(learner, name) for name in _ROW_CALLS))
    found = [f"{one}; if it is for your own use, begin its name with `_`" for one in complaints]
    for name in ("predict", "learn"):
        many = f"{name}_many"
        owner = next(one for one in learner.__mro__ if name in vars(one) or many in vars(one))
        if many not in vars(owner) and callable(getattr(learner, many, None)):
            found.append(
                f"{owner.__name__} has its own `{name}`, but under `chunk` a run calls the `{many}` "
                f"that it inherits; write that too, or set `{many} = None`"
            )
    return found


def _form_of(learner: type, name: str) -> str:
    """Returns `name` if the class has that call, or else the name of its form for many rows."""
    many = f"{name}_many"
    for form in (name, many):
        if inspect.getattr_static(learner, form, None) is not None:
            return form
    raise TypeError(
        f"{learner.__name__} needs {_header(name, _ROW_CALLS[name])}, or for whole chunks "
        f"{_header(many, _ROW_CALLS[many])}"
    )


def _complaint(learner: type, name: str) -> str | None:
    """Says why a run cannot make this call, if it cannot."""
    signature = _signature(learner, name)
    if signature is None or _is_numbered(signature, name):
        return None
    arguments = _ROW_CALLS[name]
    # `learn(self, x, y, row)` would take the weight for the row's number.
    lacks_one = [*signature.parameters][1:][-1:] == [_number_keyword(name)]
    if _binds(signature, arguments) and not lacks_one:
        return None
    written = inspect.signature(getattr(learner, name))
    return f"{learner.__name__} needs {_header(name, arguments)}, and has `{name}{written}`"


def _number_keyword(name: str) -> str:
    return "rows" if name.endswith("_many") else "row"


def _is_numbered(signature: inspect.Signature | None, name: str) -> bool:
    """Whether the call has an extra last parameter for the rows' numbers."""
    if signature is None:
        return False
    keyword = _number_keyword(name)
    declared = signature.parameters.values()
    last = [one for one in declared if one.kind is not one.VAR_KEYWORD][-1:]
    is_last = any(one.name == keyword and one.kind is not one.POSITIONAL_ONLY for one in last)
    return is_last and _binds(signature, _ROW_CALLS[name], **{keyword: 0})


def _signature(learner: type, name: str) -> inspect.Signature | None:
    """The signature of an instance's function. Returns None if it is not written in Python."""
    member = inspect.getattr_static(learner, name, None)
    is_method = inspect.isfunction(member) or isinstance(member, staticmethod | classmethod)
    try:
        return inspect.signature(member.__get__(learner, learner)) if is_method else None
    except ValueError:
        # The function lacks even `self`.
        return inspect.Signature()


def _binds(signature: inspect.Signature, arguments: tuple[str, ...], **keywords: Any) -> bool:
    try:
        signature.bind(*arguments, **keywords)
    except TypeError:
        return False
    return True


def _header(name: str, arguments: tuple[str, ...]) -> str:
    return f"`def {name}({', '.join(['self', *arguments])})`"


def _misspelling(learner: type, name: str) -> str | None:
    """Finds a function that has the call's parameters, and its name but for a slip.

    Mere similarity would refuse names such as `observer` and `predict_mean`.
    """
    wanted = name.replace("_", "")
    variants = (wanted + "s", wanted + "one", wanted.removesuffix("y") + "ies")
    for found in _public_functions(learner):
        letters = found.lower().replace("_", "")
        is_near = letters in variants or sorted(letters) == sorted(wanted)
        signature = _signature(learner, found) if is_near else None
        if signature and (_binds(signature, _ROW_CALLS[name]) or _is_numbered(signature, name)):
            return found
    return None


def check_call(learner: type, name: str, *arguments: str) -> None:
    function = inspect.getattr_static(learner, name, None)
    hint = f"{learner.__name__} needs {_header(name, arguments)}"
    if function is None or function is object.__init__:
        raise TypeError(hint)
    if inspect.isfunction(function):
        signature = inspect.signature(function)
        try:
            (signature.bind_partial if name == "__init__" else signature.bind)("self", *arguments)
        except TypeError:
            raise TypeError(f"{hint}, and has `{name}{signature}`") from None


def check_reports(learner: type) -> None:
    """Checks the optional functions that take no row, and refuses one that is misspelled."""
    spellings = {name.lower().removeprefix("get_"): name for name in _public_functions(learner)}
    for name in _REPORTS:
        if isinstance(inspect.getattr_static(learner, name, None), property):
            raise TypeError(f"`{name}` of {learner.__name__} must be a function; drop `@property`")
        if callable(getattr(learner, name, None)):
            check_call(learner, name)
        elif near := difflib.get_close_matches(name, spellings, n=1, cutoff=_NEAR_MISS):
            raise _never_called(learner, spellings[near[0]], name)


def _public_functions(learner: type) -> list[str]:
    return [name for name in dir(learner) if name[0] != "_" and callable(getattr(learner, name, 0))]


def _never_called(learner: type, found: str, name: str) -> TypeError:
    return TypeError(
        f"{learner.__name__} has `{found}`, which a run never calls; name it `{name}`, or begin "
        "its name with `_` if it is for your own use"
    )
