"""Runs schemathesis against a server, but never on an operation that could make it call out."""

import json
import re
import subprocess
import sys

from tests.support.server import clean_environment

# With these the server has no model to call, and no limit that would hide a route behind 429.
SETTINGS = {"FEIDA_PROVIDER": "none", "FEIDA_RATE_LIMITS": "off"}
CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
)
_OUTWARD = re.compile(
    r"url|uri|href|host|address|endpoint|domain|server|proxy|provider|preset|hook|sites?\b|sync",
    re.I,
)


def operations_in(description):
    """Each as (method, path, operation)."""
    for path, methods in description["paths"].items():
        for method, operation in methods.items():
            yield method.upper(), path, operation


def may_call_out(description, method, path, operation):
    """It says so, or it has a name that suggests so, in case its author forgot to."""
    inputs = [operation.get("parameters"), operation.get("requestBody")]
    names = [*_names_in(inputs, description["components"]["schemas"], set())]
    if method != "GET":
        names.append(path)
    return bool(operation.get("x-calls-out")) or any(map(_OUTWARD.search, names))


def fuzz(server, secret, known, *options):
    """`known` has a real value by field name, without which most calls would end in a 404."""
    description = server.request("/openapi.json")[1]
    # Without its address, a reply can be fuzzed too.
    del description["components"]["schemas"]["DeskReply"]["properties"]["attachment"]
    chosen = [
        f"--include-operation-id={operation['operationId']}"
        for method, path, operation in operations_in(description)
        if not may_call_out(description, method, path, operation)
        and not (method == "GET" and "text/event-stream" in _success(operation))  # It never ends.
        and operation["operationId"] != "sign_out"
    ]
    _suggest(description, known)
    (file := server.folder / "openapi.json").write_text(json.dumps(description))
    command = [sys.executable, "-m", "schemathesis.cli", "run", file, "--url", server.url]
    command += ["-H", f"Authorization: Bearer {secret}", "--checks", ",".join(CHECKS)]
    command += ["--max-redirects=0", "--generation-database=none", "--suppress-health-check=all"]
    command += ["--generation-with-security-parameters=false", "--warnings=off", "--no-color"]
    command += ["--request-timeout=60", "--no-shrink", *chosen, *options]
    return subprocess.run(
        command, cwd=server.folder, env=clean_environment({}), capture_output=True, text=True
    )


def _success(operation):
    return next(iter(operation["responses"].values())).get("content", {})


def _names_in(part, schemas, seen):
    if isinstance(part, list):
        for each in part:
            yield from _names_in(each, schemas, seen)
    elif isinstance(part, dict):
        yield from part.get("properties", ())
        if "in" in part:
            yield part["name"]
        if (name := part.get("$ref", "").rpartition("/")[2]) and name not in seen:
            yield from _names_in(schemas[name], schemas, seen | {name})
        yield from _names_in(list(part.values()), schemas, seen)


def _suggest(description, known):
    def or_known(schema, *names):
        value = next((known[name] for name in names if name in known), None)
        return {"anyOf": [{"const": value}, schema]} if value else schema

    inputs = set()
    for _, path, operation in operations_in(description):
        for each in operation.get("parameters", ()):
            # The id in /api/bots/{id} goes by "bots/id".
            folder = path.partition(f"/{{{each['name']}}}")[0].rpartition("/")[2]
            each["schema"] = or_known(each["schema"], f"{folder}/{each['name']}", each["name"])
        inputs.update(re.findall(r'schemas/([^"]+)', json.dumps(operation.get("requestBody"))))
    for name in inputs:
        fields = description["components"]["schemas"][name].get("properties", {})
        fields.update({field: or_known(schema, field) for field, schema in fields.items()})
