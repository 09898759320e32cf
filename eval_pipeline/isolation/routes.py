"""The routes to probe: those that the suite lists, and the reading ones of an OpenAPI document."""

from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from functools import reduce
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import msgspec

from eval_pipeline.model.probing import PARAMETER, Api, Route

_METHODS = ("get", "post", "put", "patch", "delete")


class Routes(NamedTuple):
    probed: list[Route]
    skipped: list[str]
    """Each with the reason."""


def parse_openapi(text: str) -> dict[str, Any] | None:
    """None for a text that is no OpenAPI document, in JSON or YAML."""
    import yaml

    try:
        document = msgspec.json.decode(text) if text.lstrip().startswith("{") else yaml.safe_load(text)
    except (msgspec.DecodeError, yaml.YAMLError):
        return None
    return document if isinstance(document, dict) and isinstance(document.get("paths"), dict) else None


def choose_routes(api: Api, document: dict[str, Any] | None, known: Collection[str], base_path: str = "") -> Routes:
    """`known` are the parameters that have values. A listing that gives ids is a route too."""
    listings = [Route(f"GET {ids.listing}") for ids in api.ids.values() if ids.listing]
    candidates: list[tuple[Route, str | None]] = [(route, None) for route in [*api.listed, *listings]]
    taken = {_shape(route) for route, _ in candidates}
    described = _described(document, known, base_path) if document else ()
    candidates += [(route, why) for route, why in described if _shape(route) not in taken]
    routes, seen = Routes([], []), set()
    for route, why in candidates:
        if route in listings and _shape(route) in seen:
            continue
        seen.add(_shape(route))
        if any(fnmatchcase(name, skip) for skip in api.skip for name in (route.route, route.path.partition("?")[0])):
            why = "skip"
        elif not why and (missing := [name for name in route.parameters if name not in known]):
            why = f"no ids for {', '.join(missing)}"
        if why:
            routes.skipped.append(f"{route.route} ({why})")
        else:
            routes.probed.append(route)
    return routes


def _shape(route: Route) -> str:
    return PARAMETER.sub("{}", route.route.partition("?")[0])


def _described(document: dict[str, Any], known: Collection[str], base_path: str) -> Iterator[tuple[Route, str | None]]:
    """The document's `servers` give only a path: no host that it names is ever called."""
    servers = _objects(document, document.get("servers"))
    prefix = urlsplit(str(servers[0].get("url", "")) if servers else str(document.get("basePath", ""))).path.rstrip("/")
    prefix = "" if base_path.endswith(prefix) or not prefix.startswith("/") else prefix
    for path, entry in document["paths"].items():
        item = _resolved(document, entry)
        for method in (name for name in _METHODS if isinstance(item.get(name), dict) and str(path).startswith("/")):
            operation = item[method]
            given = _objects(document, item.get("parameters")) + _objects(document, operation.get("parameters"))
            query = {str(p.get("name")): p.get("required") for p in given if p.get("in") == "query"}
            names = [name for name, required in query.items() if required]
            why = "not listed, and it may write" if method != "get" else "public" * (operation.get("security") == [])
            yield _route(method, prefix + path, names), why or None
            for name in (name for name, required in query.items() if not required and name in known and not why):
                yield _route(method, prefix + path, [*names, name]), None


def _route(method: str, path: str, query: list[str]) -> Route:
    return Route(f"{method.upper()} {path}" + ("?" if query else "") + "&".join(f"{name}={{{name}}}" for name in query))


def _objects(document: dict[str, Any], entries: Any) -> list[dict[str, Any]]:
    return [_resolved(document, entry) for entry in entries] if isinstance(entries, list) else []


def _resolved(document: dict[str, Any], entry: Any) -> dict[str, Any]:
    """An object, or what its `$ref` names in the same document."""
    if isinstance(entry, dict) and str(entry.get("$ref", "")).startswith("#/"):
        keys = [key.replace("~1", "/").replace("~0", "~") for key in entry["$ref"].split("/")[1:]]
        entry = reduce(lambda found, key: found.get(key) if isinstance(found, dict) else None, keys, document)  # type: ignore[arg-type,return-value]
    return entry if isinstance(entry, dict) else {}
