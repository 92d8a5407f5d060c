"""Answers and errors as HTTP responses. This is the one place where errors become status codes."""

import json
from collections.abc import Callable, Coroutine
from difflib import get_close_matches
from hashlib import blake2b
from http import HTTPStatus
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from catalog.support.errors import (
    CatalogError,
    InputError,
    LimitError,
    NotBuiltError,
    StorageError,
    UnreachableError,
    unknown,
)

ERRORS: dict[type[CatalogError], tuple[int, str]] = {
    LimitError: (413, "too_large"),
    InputError: (400, "not_understood"),
    NotBuiltError: (404, "not_built"),
    UnreachableError: (422, "not_reachable"),
    StorageError: (503, "unavailable"),
}


class SpellCheckedRoute(APIRoute):
    """Refuses a misspelt query key, which would otherwise get the answer to another question."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler, keys = super().get_route_handler(), [p.name for p in self.dependant.query_params]
        keys += [p["name"] for p in (self.openapi_extra or {}).get("parameters", ())]

        async def checked(request: Request) -> Response:
            for key in [*request.query_params.keys() - keys][:10]:
                if get_close_matches(key[:100].lower(), keys, cutoff=0.75):
                    raise unknown("parameter", key, keys)
            return await handler(request)

        return checked


def cache_headers(content: bytes) -> dict[str, str]:
    # A variant can be rebuilt or dropped at any time, so caches must ask before they reuse.
    tag = f'"{blake2b(content, digest_size=12).hexdigest()}"'
    return {"etag": tag, "cache-control": "no-cache", "x-content-type-options": "nosniff"}


def unchanged(request: Request, headers: dict[str, str]) -> Response | None:
    held = request.headers.get("if-none-match", "")
    if request.method == "GET" and (headers["etag"] in held or held == "*"):
        return Response(status_code=304, headers=headers)
    return None


def answer(request: Request, data: Any) -> Response:
    body = json.dumps(data, separators=(",", ":")).encode()
    headers = cache_headers(body)
    return unchanged(request, headers) or Response(body, 200, headers, "application/json")


def _error(status: int, code: str, message: str, headers: Any = None) -> Response:
    body = json.dumps({"code": code, "message": " ".join(message.split())})
    return Response(
        body, status, {**(headers or {}), "x-content-type-options": "nosniff"}, "application/json"
    )


def handle_errors(app: FastAPI, catalogue: Path) -> None:
    @app.exception_handler(CatalogError)
    async def known(_: Request, error: CatalogError) -> Response:
        status, code = next(found for kind, found in ERRORS.items() if isinstance(error, kind))
        # A storage error's remedy is for whoever runs the server, and its path is private.
        message = str(error).splitlines()[0] if status == 503 else str(error)
        message = message.replace(str(catalogue), "the file")
        return _error(status, code, message)

    @app.exception_handler(RequestValidationError)
    @app.exception_handler(ValidationError)
    async def invalid(_: Request, error: RequestValidationError | ValidationError) -> Response:
        first = error.errors()[0]
        return _error(*ERRORS[InputError], f"{first['loc'][-1]}: {first['msg']}.")

    @app.exception_handler(HTTPException)
    async def refused(_: Request, error: HTTPException) -> Response:
        code = HTTPStatus(error.status_code).name.lower()
        return _error(error.status_code, code, f"{error.detail}. See /docs.", error.headers)
