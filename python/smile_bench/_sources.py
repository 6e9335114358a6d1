"""Finds the user's own modules and the libraries that some code imports."""

import dis
import functools
import importlib
import re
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
_SPEC_START = re.compile(r"\s*\w+\s*(\(|$)")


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
    """The user's modules that a method can reach, and the names of the libraries that it uses."""

    modules: dict[str, Source] = field(default_factory=dict)
    library_modules: set[str] = field(default_factory=set)
    """What the code imports from libraries: modules, and members that may be modules."""
    search_path: list[str] = field(default_factory=list)
    names: set[str] = field(default_factory=set)
    """The globals and attributes that the code uses."""
    spec_words: set[str] = field(default_factory=set)
    """The words in those of the code's texts that begin as a spec does."""
    sets_environment: bool = False

    @property
    def libraries(self) -> set[str]:
        return {name.partition(".")[0] for name in self.library_modules}

    def note_usage(self, outermost: CodeType) -> None:
        for code in nested_code(outermost):
            self.names.update(code.co_names)
            self.note_texts(code.co_consts)
            self.sets_environment |= _sets_environment(code)

    def note_texts(self, constants: Iterable[object]) -> None:
        for constant in constants:
            if isinstance(constant, tuple | frozenset):
                self.note_texts(constant)
            elif isinstance(constant, str) and _SPEC_START.match(constant):
                self.spec_words.update(re.findall(r"\w+", constant))

    def follow(self, imported: Iterable[str]) -> None:
        """Adds the `imported` modules, and whatever the snapshot's modules import, at any depth."""
        importlib.invalidate_caches()
        self.search_path = [str(Path(folder).absolute()) for folder in sys.path]
        waiting, seen = {*imported, *self.modules}, {"", "__main__"}
        while waiting := waiting - seen:
            name = waiting.pop()
            seen.add(name)
            waiting.update([name.rpartition(".")[0], *self._add(name)])

    def _add(self, name: str) -> list[str]:
        """Reads a module of the user's and returns its imports. A library is only noted."""
        if name not in self.modules:
            top = name.partition(".")[0]
            if (root := _locate(top)) and not is_own(root):
                self.library_modules.add(name)
            if not (root and is_own(root) and (spec := _locate(name)) and spec.origin):
                return []
            self.modules[name] = Source.read(spec.origin)
        source = self.modules[name]
        if source.path.suffix != ".py":
            return []
        package = name if source.path.name == "__init__.py" else name.rpartition(".")[0]
        try:
            code = source.compile()
        except SyntaxError:
            # The error is reported, with its place, when the module is imported.
            return []
        self.note_usage(code)
        return list(imports(code, package))

    def left_on_disk(self) -> tuple[list[str], list[Path]]:
        """Describes the code that the snapshot does not carry, which workers read from disk.

        Returns the libraries' versions, and the files to watch for changes during a run: the user's
        compiled modules and each library's list of installed files.
        """
        libraries = list(self._distributions())
        files = [one.path for one in self.modules.values() if one.path.suffix != ".py"]
        for *_, found in libraries:
            files += [Path(one.locate()) for one in found.files or [] if one.name == "RECORD"]
        return sorted({_version(*library) for library in libraries}), files

    def _distributions(self) -> Iterator[tuple[str, str, "Distribution"]]:
        """Yields each library's module name, distribution name and distribution."""
        # `metadata` is slow to import, and workers never need it.
        from importlib import metadata

        for module in self.libraries - sys.stdlib_module_names - {"smile_bench"}:
            # Going through every distribution takes long, and most have their module's name.
            is_namesake = any(metadata.distributions(name=module))
            names = [module] if is_namesake else metadata.packages_distributions().get(module, [])
            yield from ((module, name, metadata.distribution(name)) for name in names)


def is_own(spec: ModuleSpec) -> bool:
    """Whether a module is the user's own, rather than part of an installed library."""
    folders = spec.submodule_search_locations or []
    place = spec.origin if spec.has_location else next(iter(folders), None)
    if place is None or spec.name.partition(".")[0] == "smile_bench":
        return False
    depth = spec.name.count(".") + (spec.has_location and bool(folders))
    parents = Path(place).absolute().parents
    return not holds_libraries(parents[min(depth, len(parents) - 1)])


@functools.cache
def holds_libraries(folder: Path) -> bool:
    is_site = not {"site-packages", "dist-packages"}.isdisjoint(folder.parts)
    is_standard = folder.resolve().is_relative_to(_STANDARD_LIBRARY)
    return is_site or is_standard or any(folder.glob("*.dist-info"))


def search(name: str, folders: Sequence[str] | None, skip: object = None) -> ModuleSpec | None:
    """Finds a module as an import would, without asking the finder `skip`."""
    finders = [one for one in sys.meta_path if one is not skip and hasattr(one, "find_spec")]
    return next((spec for one in finders if (spec := one.find_spec(name, folders, None))), None)


def _locate(name: str) -> ModuleSpec | None:
    """Finds a module without importing anything, not even its parent package."""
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
    """Yields every name that the code may import as a module, also inside its functions."""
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


def _sets_environment(code: CodeType) -> bool:
    if not {"putenv", "load_dotenv"}.isdisjoint(code.co_names):
        return True
    steps = list(dis.get_instructions(code)) if "environ" in code.co_names else []
    after = (steps[at + 1 : at + 3] for at, step in enumerate(steps) if step.argval == "environ")
    return any(
        step.opname == "STORE_SUBSCR" or step.argval in ("setdefault", "update")
        for following in after
        for step in following
    )


def _version(module: str, name: str, found: "Distribution") -> str:
    # A library that was installed from a folder or a repository can change without a new version,
    # so its files' hashes count too.
    files = (found.files or []) if found.read_text("direct_url.json") else []
    code = [one for one in files if one.parts[0] in (module, f"{module}.py")]
    return " ".join([name, found.version, *sorted(one.hash.value for one in code if one.hash)])
