"""Results with declared, typed fields that are also dictionaries: `result.auc` is `result["auc"]`."""

import inspect
from dataclasses import dataclass
from typing import Any, ClassVar, dataclass_transform


@dataclass
class _Field:
    name: str = ""
    is_required: bool = True
    is_key: bool = True

    def __get__(self, result: "Result | None", owner: type) -> Any:
        return self if result is None else self._store(result).get(self.name)

    def __set__(self, result: "Result", value: Any) -> None:
        if value is None and not self.is_required:
            self._store(result).pop(self.name, None)
        else:
            self._store(result)[self.name] = value

    def _store(self, result: "Result") -> dict[str, Any]:
        return result if self.is_key else vars(result)


def optional() -> Any:
    """Declare a field that may be left out. It is then None as an attribute, and absent as a key."""
    return _Field(is_required=False)


def attached() -> Any:
    """Declare a field that is an attribute only, such as a large table, so that it stays out of the JSON."""
    return _Field(is_key=False)


@dataclass_transform(kw_only_default=True, eq_default=False, field_specifiers=(attached,))
class Result(dict[str, Any]):
    """The base of what a workflow returns. Declare fields as in a dataclass, and build it with keywords.

    It is a real dictionary, in the order of the keywords, so `json.dumps` and `pandas.DataFrame` take it as it is.

    Examples
    --------
    >>> class Score(Result):
    ...     auc: float
    ...     report: str | None = optional()
    >>> score = Score(auc=0.9)
    >>> score.auc, score["auc"], score.report, dict(score)
    (0.9, 0.9, None, {'auc': 0.9})
    """

    _fields: ClassVar[dict[str, _Field]] = {}

    def __init_subclass__(cls) -> None:
        cls._fields = dict(cls._fields)
        for name in inspect.get_annotations(cls):
            field = vars(cls).get(name, _Field())
            if hasattr(dict, name):
                raise TypeError(f"{cls.__name__}.{name} would hide the dictionary's method of that name.")
            if not isinstance(field, _Field):
                raise TypeError(f"{cls.__name__}.{name} has a default. Pass the value, or declare it optional().")
            field.name = name
            cls._fields[name] = field
            setattr(cls, name, field)

    def __init__(self, **values: Any) -> None:
        if unknown := values.keys() - self._fields.keys():
            raise TypeError(f"{type(self).__name__} has no field {min(unknown)!r}.")
        if missing := [name for name, field in self._fields.items() if field.is_required and name not in values]:
            raise TypeError(f"{type(self).__name__} needs the field {missing[0]!r}.")
        for name, value in values.items():
            setattr(self, name, value)
