"""Whether importing a module may change other modules, judged from its top-level code."""

import ast
import inspect
import sys
from collections.abc import Collection, Iterator
from typing import Any

from ._methods import detector, method
from ._metrics import metric


def has_side_effects(source: bytes, namespace: dict[str, Any], watched: Collection[str]) -> bool:
    """Whether the module does more than import, define and register things.

    Setting an attribute or an item counts, and so does a call whose result is not used. So does any
    call of a function from the `watched` modules. `namespace` holds the module's global names.
    """
    for node in _run_on_import(ast.parse(source)):
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            return True
        if isinstance(node, ast.AugAssign):
            return True
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            function = _resolve(node.value, namespace)
            if not _is_harmless(function):
                return True
        for call in [node] if isinstance(node, ast.Call) else getattr(node, "decorator_list", []):
            function = _resolve(call, namespace)
            if inspect.isroutine(function) and getattr(function, "__module__", None) in watched:
                return True
    return False


def _is_harmless(function: object) -> bool:
    # Workers get the search path in any case.
    extends_path = getattr(function, "__self__", None) is sys.path
    return extends_path or any(function is one for one in (method, detector, metric))


def _run_on_import(node: ast.AST) -> Iterator[ast.AST]:
    """Walks the tree, but skips functions' bodies and `if __name__ == "__main__"` blocks."""
    yield node
    children: list[ast.AST] = list(ast.iter_child_nodes(node))
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
        children = [node.args]
    elif isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'":
        children = [*node.orelse]
    for child in children:
        yield from _run_on_import(child)


def _resolve(node: ast.AST, namespace: dict[str, Any]) -> object:
    """The object that a dotted name stands for, or the function that a call calls."""
    if isinstance(node, ast.Call):
        return _resolve(node.func, namespace)
    if isinstance(node, ast.Attribute):
        return getattr(_resolve(node.value, namespace), node.attr, None)
    return namespace.get(node.id) if isinstance(node, ast.Name) else None
