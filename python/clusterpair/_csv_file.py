"""The CSV file of a reporter."""

import codecs
import csv
import gzip
import io
import itertools
import os
import warnings
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, TextIO


class CsvFile:
    """Rows under a header, in an open text file or at a path, which is compressed if it ends in `.gz`.

    What the path holds stays as it is until the first row is ready, so bad input costs no earlier results.
    It is open only while a row is written, and each row is a gzip member of its own. So the file is whole
    at all other times, and a killed run spoils at most its last row, which `append` then drops.
    The header ends with the `optional` columns if the rows have them. An earlier file without them gets them.
    """

    def __init__(
        self,
        file: str | os.PathLike[str] | TextIO,
        header: Sequence[str],
        append: bool,
        optional: Sequence[str] = (),
    ) -> None:
        self._file = Path(file).absolute() if isinstance(file, str | os.PathLike) else file
        self._headers = [[*header], [*header, *optional]]
        self._append = append
        self._is_started = False
        if not isinstance(self._file, Path) and not hasattr(file, "write"):
            raise TypeError(f"file must be a path or an open text file, not {type(file).__name__}")
        if self._needs_header(self._read()):
            _check_names(self._headers[-1])
        if isinstance(self._file, Path):
            self._file.open("ab").close()  # a path that cannot be written is refused before the run

    def write(self, row: Sequence[object]) -> None:
        earlier = self._read()
        if isinstance(self._file, Path) and len(row) == len(self._headers[-1]):
            earlier = _widen(self._file, earlier, self._headers[-1])
        headers = self._headers if earlier.header is None else [earlier.header]
        header = next((each for each in headers if len(each) == len(row)), None)
        if header is None:
            raise ValueError(
                f"cannot add a row of {len(row)} values to {self._file}, whose header has other columns"
            )
        text = (_format(header) if self._needs_header(earlier) else "") + _format(row)
        if isinstance(self._file, Path):
            if earlier.cut_row:
                warnings.warn(
                    f"the last row of {self._file} was cut short, and is dropped: {earlier.cut_row}",
                    RuntimeWarning,
                    stacklevel=3,
                )
            if earlier.mended is not None:
                _replace(self._file, _pack(self._file, earlier.mended))
            with self._file.open("ab" if self._is_started or earlier.header else "wb") as stream:
                stream.write(_pack(self._file, text.encode()))
        else:
            self._file.write(text)
            self._file.flush()
        self._headers = [header]
        self._is_started = True

    def _read(self) -> "_Earlier":
        if self._append and not self._is_started and isinstance(self._file, Path) and self._file.exists():
            return _read_earlier(self._file, self._headers)
        return _Earlier()

    def _needs_header(self, earlier: "_Earlier") -> bool:
        if self._is_started:
            return False
        return earlier.header is None if isinstance(self._file, Path) else not self._append


class _Earlier(NamedTuple):
    """What a file holds before rows are added."""

    header: list[str] | None = None  # None if there is nothing to keep
    mended: bytes | None = None  # its text, if it must be written anew
    cut_row: str = ""


def _check_names(header: Sequence[str]) -> None:
    seen = set()
    for name in header:
        if name in seen:
            raise ValueError(f"two columns would be named {name!r}: rename a group")
        seen.add(name)
        name.encode()  # which refuses a lone surrogate


def _read_earlier(path: Path, headers: Sequence[list[str]]) -> _Earlier:
    stored = path.read_bytes()
    is_gzip = _is_compressed(path) and stored.startswith(b"\x1f\x8b"[: len(stored)])
    data, is_whole = _unpack(path, stored) if is_gzip else (stored, not _is_compressed(path))
    if any(_format(header).encode().startswith(data) for header in headers):  # no row is lost
        return _Earlier()
    lines = data.splitlines(keepends=True)
    header, header_lines = _find_header(path, lines, headers)
    if data.endswith((b"\n", b"\r")):
        return _Earlier(header, None if is_whole else data)
    # A row that lacks only its line ending looks like one cut inside its last number. It is trusted only if
    # another program has saved the file, which shows in the header's bytes.
    if len(lines) == header_lines or data.startswith(codecs.BOM_UTF8) or b"\r" in lines[header_lines - 1]:
        return _Earlier(header, data + b"\n")
    return _Earlier(header, b"".join(lines[:-1]), lines[-1].decode(errors="replace"))


def _widen(path: Path, earlier: _Earlier, wanted: list[str]) -> _Earlier:
    """Adds the columns at the end of `wanted` that an earlier file lacks."""
    if earlier.header is None or not (added := wanted[len(earlier.header) :]):
        return earlier
    warnings.warn(
        f"{path} gets the column {', '.join(added)}, which is nan in its earlier rows. "
        "They left that energy out, or counted it as Lennard-Jones",
        RuntimeWarning,
        stacklevel=4,
    )
    data = earlier.mended
    if data is None:
        data = _unpack(path, path.read_bytes())[0] if _is_compressed(path) else path.read_bytes()
    header, *rows = filter(None, csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))
    text = "".join(map(_format, [header + added, *(row + len(added) * ["nan"] for row in rows)]))
    return _Earlier(header + added, text.encode(), earlier.cut_row)


def _find_header(path: Path, lines: Sequence[bytes], headers: Sequence[list[str]]) -> tuple[list[str], int]:
    """The header that the lines start with, and how many it takes. An editor may change a name's breaks."""
    reader = csv.reader(codecs.iterdecode(lines, "utf-8-sig", errors="replace"))
    refusal = f"cannot append to {path}: its first line is not this reporter's header"
    try:
        found = next(reader, [])
    except csv.Error as error:
        raise ValueError(f"{refusal}: {error}") from None
    for header in headers:
        misfits = (
            f"column {number} is {name[:80]!r}, not {wanted!r}"
            for number, (name, wanted) in enumerate(itertools.zip_longest(found, header, fillvalue=""), 1)
            if name.splitlines() != wanted.splitlines() or number > len(header)
        )
        if (misfit := next(misfits, None)) is None:
            return header, reader.line_num
    raise ValueError(f"{refusal}: {misfit}")


def _format(row: Sequence[object]) -> str:
    text = io.StringIO()
    csv.writer(text).writerow(row)  # some Pythons quote only the line breaks that end their rows
    return text.getvalue().removesuffix("\r\n") + "\n"


def _is_compressed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _pack(path: Path, data: bytes) -> bytes:
    return gzip.compress(data, mtime=0) if _is_compressed(path) else data


def _unpack(path: Path, stored: bytes) -> tuple[bytes, bool]:
    """All the text that a gzip file holds, and whether it ends properly."""
    parts: list[bytes] = []
    try:
        with gzip.open(io.BytesIO(stored)) as stream:
            while part := stream.read1():
                parts.append(part)
    except EOFError:
        return b"".join(parts), False
    except (gzip.BadGzipFile, zlib.error) as error:
        if not stored.endswith(b"\x1f"):  # cut after the first byte of a member
            raise ValueError(f"cannot append to {path}: {error}") from error
        return b"".join(parts), False
    return b"".join(parts), True


def _replace(path: Path, data: bytes) -> None:
    """In one step, so that being killed here loses nothing."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    draft.write_bytes(data)
    draft.chmod(target.stat().st_mode)
    draft.replace(target)
