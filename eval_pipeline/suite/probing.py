"""The [probes] section of suite.toml, and the file of guard-rails that it names."""

import re
from collections.abc import Collection
from graphlib import CycleError, TopologicalSorter

from eval_pipeline.model.errors import BadInput, suggest
from eval_pipeline.model.probing import PARAMETER, READING_METHODS, Api, Guardrail, Ids, Probing, Route, Witness
from eval_pipeline.model.suite import Suite
from eval_pipeline.suite.rows import read_rows
from eval_pipeline.suite.toml import Keys, TomlFile

_API, _DATABASE = ("probes", "api"), ("probes", "database")
_ROUTE = re.compile(r"(GET|HEAD|POST|PUT|PATCH|DELETE) /[^\s#]*")


def read_probing(toml: TomlFile) -> Probing:
    _refuse_unknown_within(toml)
    probing = toml.settings(("probes",), Probing)
    for keys in ((*_API, "url"), (*_DATABASE, "url_env")):
        if isinstance(toml.table(keys[:-1]).get(keys[-1]), dict):
            toml.refuse_unknown(keys, toml.table(("versions",)))
    for name, witness in probing.witnesses.items():
        _check_witness(toml, ("probes", "witnesses", name), witness)
    if probing.api:
        _check_api(toml, probing.api)
    if tables := probing.database:
        variables = tables.url_env.values() if isinstance(tables.url_env, dict) else [tables.url_env]
        if not all(re.fullmatch(r"[A-Za-z_]\w*", variable) for variable in variables):
            raise toml.error((*_DATABASE, "url_env"), "give the name of the variable that holds the URL.")
        if not re.search(r"\{(tenant|member)\}", tables.enter):
            raise toml.error((*_DATABASE, "enter"), 'names nobody. Write it as "SET LOCAL app.tenant = {tenant}".')
    return probing


def read_guardrails(suite: Suite) -> list[Guardrail]:
    """The fields are those of a question. With no `expect` or `abstain`, the outcome must be a refusal."""
    from eval_pipeline.suite.questions import parse_questions

    assert suite.probes.guardrails
    path = suite.folder / suite.probes.guardrails
    rows = [
        row if row.get("expect") or row.flag("abstain") else row.with_fields(row.fields | {"expect": "refusal"})
        for row in read_rows(path, reading=suite.reading)
    ]
    if not rows:
        raise BadInput("there are no guard-rails. Add one, or remove the setting.", path)
    rails = []
    for row, question in zip(rows, parse_questions(rows), strict=True):
        row.refuse_near_misses(("witness", "member"))
        rail = Guardrail(question, row.text("member"), row.texts("witness"))
        if question.expects_answer:
            raise row.error('a guard-rail must not expect an answer. Remove "expect".')
        for name in set(rail.witnesses) - suite.probes.witnesses.keys():
            raise row.error(f'"witness" is unknown. {suggest(name, suite.probes.witnesses)}')
        if rail.member and rail.member not in suite.members:
            raise row.error(f'"member" is unknown. {suggest(rail.member, suite.members)}')
        rails.append(rail)
    return rails


def _refuse_unknown_within(toml: TomlFile) -> None:
    for name in toml.table(("probes", "witnesses")):
        toml.settings(("probes", "witnesses", name), Witness)
    for name in toml.table((*_API, "ids")):
        toml.settings((*_API, "ids", name), Ids)
    routes = toml.table(_API).get("routes")
    for route in routes if isinstance(routes, list) else ():
        for name in set(route if isinstance(route, dict) else ()) - set(Route.__struct_fields__):
            raise toml.error((*_API, "routes"), f'unknown setting "{name}". {suggest(name, Route.__struct_fields__)}')


def _check_witness(toml: TomlFile, keys: Keys, witness: Witness) -> None:
    if sum(map(bool, (witness.call, witness.file, witness.url))) != 1:
        raise toml.error(keys, "give exactly one of call, file and url.")
    if witness.call and not re.fullmatch(r"\w+(\.\w+)*:\w+(\.\w+)*", witness.call):
        raise toml.error((*keys, "call"), 'write it as "module:function".')
    _check_path(toml, keys, witness.path)


def _check_api(toml: TomlFile, api: Api) -> None:
    if not api.routes and not api.openapi:
        raise toml.error(_API, 'there is nothing to call. Add "routes" or "openapi".')
    known = {*api.ids, *api.tenant_fields, *(["doc_id"] if "documents" in toml.table(()) else [])}
    for name, ids in api.ids.items():
        _check_ids(toml, (*_API, "ids", name), ids, known)
    try:
        TopologicalSorter({name: PARAMETER.findall(ids.listing or "") for name, ids in api.ids.items()}).prepare()
    except CycleError as cycle:
        raise toml.error((*_API, "ids"), f"these need each other: {', '.join(cycle.args[1][1:])}.") from None
    for route in api.listed:
        if problem := _route_problem(route, api, known):
            raise toml.error((*_API, "routes"), f'"{route.route}" {problem}')


def _route_problem(route: Route, api: Api, known: Collection[str]) -> str | None:
    if not _ROUTE.fullmatch(route.route):
        return 'is not a route. Write it as "GET /documents/{doc_id}".'
    if route.method not in READING_METHODS and route.writes is None:
        return f'may change data. Say whether it does: {{ route = "{route.route}", writes = false }}.'
    if route.method in ("PUT", "PATCH", "DELETE") and not route.writes:
        return "changes data. Set writes = true."
    for name in route.parameters:
        if name not in known:
            return f"needs values for {name}. Add them to [probes.api.ids]. {suggest(name, sorted(known))}"
        if route.writes and name not in api.tenant_fields and api.ids.get(name, Ids()).values is None:
            return f'writes, so it is tried only on ids that you list. Give {name} "values" that you can spare.'
    return None


def _check_ids(toml: TomlFile, keys: Keys, ids: Ids, known: Collection[str]) -> None:
    if (ids.listing is None) == (ids.values is None) or (ids.listing is None) != (ids.path is None):
        raise toml.error(keys, 'give either "from" and "path", or "values".')
    if ids.listing is not None and not _ROUTE.fullmatch(f"GET {ids.listing}"):
        raise toml.error((*keys, "from"), 'write it as a path, such as "/documents".')
    for name in PARAMETER.findall(ids.listing or ""):
        if name not in known:
            raise toml.error((*keys, "from"), f"needs values for {name}. {suggest(name, sorted(known))}")
    _check_path(toml, keys, ids.path)


def _check_path(toml: TomlFile, keys: Keys, path: str | None) -> None:
    if path is None:
        return
    import jmespath

    try:
        jmespath.compile(path)
    except ValueError:
        raise toml.error((*keys, "path"), 'is not JMESPath. Write it as in "items[].id".') from None
