"""OpenAPI descriptions, derived from the answer classes so that they cannot drift apart."""

from dataclasses import fields
from fractions import Fraction
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

from pydantic import BaseModel

from catalog.query.answers import INTERNAL, Answer, Grouped
from catalog.rules.variant import Rules
from catalog.web.responses import ERRORS

_PLAIN = {
    str: "string",
    Fraction: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    NoneType: "null",
}
_ERROR = {
    "type": "object",
    "properties": {"code": {"type": "string"}, "message": {"type": "string"}},
    "required": ["code", "message"],
}


def schema_of(kind: Any) -> dict[str, Any]:
    if isinstance(kind, UnionType):
        return {"anyOf": [schema_of(option) for option in get_args(kind)]}
    if get_origin(kind) in (tuple, list):
        return {"type": "array", "items": schema_of(get_args(kind)[0])}
    if kind in _PLAIN:
        return {"type": _PLAIN[kind]}
    if not issubclass(kind, Answer):
        return {"type": "object"}
    hints, grouped = get_type_hints(kind, localns={"Rules": Rules}), issubclass(kind, Grouped)
    shown = [f for f in fields(kind) if f.metadata != INTERNAL or (grouped and f.name != "by")]
    return {
        "type": "object",
        "title": kind.__name__,
        "properties": {field.name: schema_of(hints[field.name]) for field in shown},
        "required": [field.name for field in shown if not field.metadata],
    }


def json_content(schema: dict[str, Any]) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": schema}}}


def query_of(model: type[BaseModel]) -> dict[str, Any]:
    """A model's fields as a route's optional query parameters."""
    return {
        "parameters": [
            {"name": name, "in": "query", "description": key.get("description", ""), "schema": key}
            for name, key in model.model_json_schema()["properties"].items()
        ]
    }


def responses(kind: Any) -> dict[int | str, dict[str, Any]]:
    """The responses of a route whose answer is of this type."""
    described: dict[int | str, dict[str, Any]] = {200: json_content(schema_of(kind))}
    for status, code in ERRORS.values():
        described[status] = {"description": code.replace("_", " "), **json_content(_ERROR)}
    return described
