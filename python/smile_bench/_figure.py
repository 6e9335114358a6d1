"""A figure of a report."""

from . import _options
from ._options import PathLike


class Figure:
    """A figure that shows in a notebook, and can be saved as PDF, SVG or PNG."""

    __module__ = "smile_bench"

    def __init__(self, formats: dict[str, bytes], caption: str) -> None:
        self._formats = formats
        self.caption = caption
        """What the figure shows, and what it leaves out."""

    def save(self, file: PathLike) -> None:
        """Writes the figure in the format that the file's extension names."""
        path = _options.path("file", file)
        content = self._formats.get(path.suffix.lower().removeprefix("."))
        if content is None:
            raise ValueError(f"`file` must end in .{' or .'.join(self._formats)}, not {path.name}")
        path.write_bytes(content)

    def _repr_svg_(self) -> str:
        return self._formats["svg"].decode()

    def __repr__(self) -> str:
        return "<smile_bench.Figure>"
