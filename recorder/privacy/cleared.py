"""The only type that the store writes, so that the type checker proves that nothing goes round the gate."""

from typing import Generic, TypeVar

T_co = TypeVar("T_co", covariant=True)


class Cleared(Generic[T_co]):
    """A value that exclusions and masking have passed. Only ``recorder.privacy`` makes these; a test holds that."""

    __slots__ = ("_value",)

    def __init__(self, value: T_co) -> None:
        self._value = value

    @property
    def value(self) -> T_co:
        return self._value
