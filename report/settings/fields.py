"""What every group of settings is built from."""

from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

T = TypeVar("T")


def as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _comma_list(value: object) -> object:
    items = as_list(value)
    if not isinstance(items, list):
        return items
    words = (word.strip().lower() for item in items for word in str(item).split(","))
    return list(dict.fromkeys(word for word in words if word))


def pairs(value: object) -> object:
    """KEY=VALUE flags, as the mapping that YAML would give."""
    items = as_list(value)
    if not isinstance(items, list):
        return items
    for item in items:
        if "=" not in str(item):
            raise ValueError(f"write it as KEY=VALUE, not {item!r}")
    return dict(str(item).split("=", 1) for item in items)


Several = Annotated[list[T], BeforeValidator(as_list)]
Choices = Annotated[list[T], BeforeValidator(_comma_list)]


class Group(BaseModel):
    # Only the whole of Settings is validated, so the groups need not each be built.
    model_config = ConfigDict(
        defer_build=True,
        extra="forbid",
        frozen=True,
        alias_generator=lambda name: name.replace("_", "-"),
    )


def option(default: Any, metavar: str, text: str) -> Any:
    """A setting, with what --help shows of it. `usage.py` says which commands offer it."""
    return Field(default, description=text, json_schema_extra={"metavar": metavar})
