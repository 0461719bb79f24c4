"""Records: annotated classes that stand for NumPy record types, so that mypy sees the fields that kernels use."""

from enum import IntEnum
from typing import Annotated, Any, ClassVar, Protocol, TypeAlias, TypeVar, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Float32: TypeAlias = Annotated[float, np.float32]
Int8: TypeAlias = Annotated[int, np.int8]
Int32: TypeAlias = Annotated[int, np.int32]

Item = TypeVar("Item", covariant=True)


class Row(Protocol[Item]):
    """A one-dimensional array of records."""

    def __getitem__(self, index: int, /) -> Item: ...

    def __len__(self) -> int: ...


class Record:
    """Subclass with annotated fields; `dtype` is then their NumPy type.

    A field is a float, int, bool or `IntEnum`, another record, or `Annotated[python_type, numpy_type]`.
    """

    dtype: ClassVar[np.dtype[Any]]
    _layout: ClassVar[np.dtype[Any]]

    def __init_subclass__(cls) -> None:
        hints = get_type_hints(cls, include_extras=True)
        fields = [(name, _numpy_type(hint)) for name, hint in hints.items() if get_origin(hint) is not ClassVar]
        if not fields:  # as a class that was pickled by value is, until its attributes follow
            return
        if shadowed := [name for name, _ in fields if hasattr(np.record, name)]:
            raise TypeError(f"{cls.__name__}: without JIT, numpy.record's own attributes would hide {shadowed}")
        # A record type forgets its alignment, so the offsets come from a plain twin of each nested record.
        cls._layout = np.dtype([(name, getattr(hints[name], "_layout", kind)) for name, kind in fields], align=True)
        names, formats = zip(*fields, strict=True)
        offsets = [cls._layout.fields[name][1] for name in names]  # type: ignore[index]
        layout: Any = {"names": names, "formats": formats, "offsets": offsets, "itemsize": cls._layout.itemsize}
        cls.dtype = np.dtype((np.record, np.dtype(layout)))

    @classmethod
    def zeros(cls, *shape: int) -> Array:
        return np.zeros(shape, cls.dtype)


def _numpy_type(hint: Any) -> Any:
    if get_origin(hint) is Annotated:
        return hint.__metadata__[0]
    if issubclass(hint, IntEnum):
        return int
    return hint.dtype if issubclass(hint, Record) else hint
