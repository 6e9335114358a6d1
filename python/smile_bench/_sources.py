"""Which of the user's own modules some code imports, and which libraries."""

import dis
import functools
import importlib
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import CodeType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from importlib.metadata import Distribution

_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib")).resolve()


@dataclass(frozen=True)
class Source:
    """One module's file, as it was when it was read."""

    path: Path
    content: bytes

    @classmethod
    def read(cls, path: str | Path) -> "Source":
        return cls(Path(path).absolute(), Path(path).read_bytes())

    def compile(self) -> CodeType:
        return compile(self.content, self.path, "exec", dont_inherit=True)


@dataclass
class Snapshot:
    """The code that a method can reach."""

    modules: dict[str, Source] = field(default_factory=dict)
    libraries: set[str] = field(default_factory=set)
    search_path: list[str] = field(default_factory=list)

    def follow(self, imported: Iterable[str]) -> None:
        """Adds these modules, and all that they and the modules already here import."""
        importlib.invalidate_caches()
        self.search_path = [str(Path(folder).absolute()) for folder in sys.path]
        waiting, seen = {*imported, *self.modules}, {"", "__main__"}
        while waiting := waiting - seen:
            name = waiting.pop()
            seen.add(name)
            waiting.update([name.rpartition(".")[0], *self._add(name)])

    def _add(self, name: str) -> list[str]:
        if name not in self.modules:
            top = name.partition(".")[0]
            if (root := _locate(top)) and not is_own(root):
                self.libraries.add(top)
            if not (root and is_own(root) and (spec := _locate(name)) and spec.origin):
                return []
            self.modules[name] = Source.read(spec.origin)
        source = self.modules[name]
        if source.path.suffix != ".py":
            return []
        package = name if source.path.name == "__init__.py" else name.rpartition(".")[0]
        try:
            return list(imports(source.compile(), package))
        except SyntaxError:
            # Whoever imports it gets the error, with its place.
            return []

    def left_on_disk(self) -> tuple[list[str], list[Path]]:
        """The libraries' versions; and the compiled modules, with the libraries' lists of files."""
        libraries = list(self._distributions())
        files = [one.path for one in self.modules.values() if one.path.suffix != ".py"]
        for *_, found in libraries:
            files += [Path(one.locate()) for one in found.files or [] if one.name == "RECORD"]
        return sorted({_version(*library) for library in libraries}), files

    def _distributions(self) -> Iterator[tuple[str, str, "Distribution"]]:
        """Each with the module that it provides, and its name."""
        # Only the process that plans a run needs it, and it is slow to import.
        from importlib import metadata

        for module in self.libraries - sys.stdlib_module_names - {"smile_bench"}:
            # Going through every distribution takes long, and most have their module's name.
            is_namesake = any(metadata.distributions(name=module))
            names = [module] if is_namesake else metadata.packages_distributions().get(module, [])
            yield from ((module, name, metadata.distribution(name)) for name in names)


def is_own(spec: ModuleSpec) -> bool:
    """Whether a module is the user's, and no installed library's."""
    folders = spec.submodule_search_locations or []
    place = spec.origin if spec.has_location else next(iter(folders), None)
    if place is None or spec.name.partition(".")[0] == "smile_bench":
        return False
    depth = spec.name.count(".") + (spec.has_location and bool(folders))
    parents = Path(place).absolute().parents
    return not _holds_libraries(parents[min(depth, len(parents) - 1)])


@functools.cache
def _holds_libraries(folder: Path) -> bool:
    is_site = not {"site-packages", "dist-packages"}.isdisjoint(folder.parts)
    is_standard = folder.resolve().is_relative_to(_STANDARD_LIBRARY)
    return is_site or is_standard or any(folder.glob("*.dist-info"))


def search(name: str, folders: Sequence[str] | None, skip: object = None) -> ModuleSpec | None:
    """What an import would find."""
    finders = [one for one in sys.meta_path if one is not skip and hasattr(one, "find_spec")]
    return next((spec for one in finders if (spec := one.find_spec(name, folders, None))), None)


def _locate(name: str) -> ModuleSpec | None:
    """Imports nothing, not even a parent package."""
    if loaded := getattr(sys.modules.get(name), "__spec__", None):
        return loaded if isinstance(loaded, ModuleSpec) else None
    parent, _, tail = name.rpartition(".")
    if not parent:
        return search(name, None)
    folders = getattr(_locate(parent), "submodule_search_locations", None)
    return PathFinder.find_spec(tail, list(folders)) if folders else None


def nested_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_code(constant)


def imports(outermost: CodeType, package: str) -> Iterator[str]:
    """Every name that may be a module which the code imports, inside its functions too."""
    for code in nested_code(outermost):
        steps = [one for one in dis.get_instructions(code) if one.opname != "EXTENDED_ARG"]
        for level, members, step in zip(steps, steps[1:], steps[2:], strict=False):
            if step.opname == "IMPORT_NAME":
                base = package.rsplit(".", level.argval - 1)[0] if level.argval else ""
                name = f"{base}.{step.argval}".strip(".")
                yield from [name, *(f"{name}.{member}" for member in members.argval or ())]
        if not {"import_module", "__import__"}.isdisjoint(code.co_names):
            texts = (text for text in code.co_consts if isinstance(text, str))
            yield from (text for text in texts if all(map(str.isidentifier, text.split("."))))


def _version(module: str, name: str, found: "Distribution") -> str:
    # What was installed from a folder or a repository can change under one version.
    files = (found.files or []) if found.read_text("direct_url.json") else []
    code = [one for one in files if one.parts[0] in (module, f"{module}.py")]
    return " ".join([name, found.version, *sorted(one.hash.value for one in code if one.hash)])
