"""The OpenAPI schema is valid, and schemathesis finds no crash and no answer unlike it."""

import json

import pytest
import requests
import schemathesis
from django.core.files.base import ContentFile
from django.core.management import call_command

from annotations.api.docs import document
from annotations.models import Annotation
from annotations.replays import read_replay
from tests.factories import game_bytes
from tests.service import world

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_headers_conformance,response_schema_conformance"
)
SET_UP = """
import json
from django.conf import settings
from annotations.services.accounts import tokens
from tests.service import world

settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
made = world.build()
# The owner of the draft, job and token, raised so that no operation stops at a refusal.
made.annotator.is_superuser = True
made.annotator.save()
token = tokens.create(user=made.annotator, name="Fuzzing")[1]
print(json.dumps([token, made.ids, made.project.name]))
"""


def test_the_schema_is_valid_and_needs_no_guess(tmp_path):
    call_command("spectacular", validate=True, fail_on_warn=True, file=str(tmp_path / "api.yaml"))


def test_answers_that_no_fuzzer_reaches_fit_the_schema(api, db):
    """They need a real replay, or the annotation's present version."""
    made, schema = world.build(), schemathesis.openapi.from_dict(json.loads(document()))
    client, version = api(made.annotator), Annotation.objects.get(author=made.annotator).version

    def check(method, path, **options):
        answer = getattr(client, method)(f"/api/v1/{path.format(**made.ids)}", **options)
        assert answer.status_code == 200, answer.text
        headers = {"content-type": [answer["Content-Type"]]}
        request = requests.Request(method, "http://testserver/").prepare()
        response = schemathesis.Response(200, headers, answer.content, request, 0, False)
        schema[f"/api/v1/{path}"][method].validate_response(response)

    for options in ({}, {"tracker": False}, {"leagues": (None,) * 4}, {"minutes": 1}):
        data = game_bytes(**{"minutes": 6} | options)
        player = read_replay(data).players[0].name
        for path, more in (("predict/", {}), ("report/", {}), ("combine/", {"player": player})):
            check("post", path, data={"replay": ContentFile(data, "a.SC2Replay"), **more})
    save = {"data": {"version": version}, "format": "json"}
    check("patch", "annotations/{annotation_id}/", **save)
    check("post", "annotations/{annotation_id}/submit/", **save)


@pytest.mark.processes
@pytest.mark.parametrize("installation", ["lab", "deployed"])
def test_schemathesis_finds_nothing(request, installation, tmp_path):
    lab = request.getfixturevalue(installation)
    lab.env["LABELR_API_CALLS_PER_MINUTE"] = "1000000"
    token, ids, project = json.loads(lab.shell(SET_UP))
    server = lab.serve("--no-worker")
    config = tmp_path / "schemathesis.toml"
    real = {f"path.{name}": value for name, value in ids.items()} | {"body.project": project}
    lines = (f'"{name}" = {json.dumps(value)}' for name, value in real.items())
    config.write_text("\n".join(["[parameters]", *lines]))

    # Deletions come last, and the project's very last, so that the rest meet real things.
    for selection in (
        ["--exclude-method", "DELETE"],
        ["--include-method", "DELETE", "--exclude-operation-id", "projects_destroy"],
        ["--include-operation-id", "projects_destroy"],
    ):
        done = lab.python(
            *("-m", "schemathesis.cli", "--config-file", config, "--no-color"),
            *("run", f"{lab.url}/api/v1/schema/", "--header", f"Authorization: Token {token}"),
            *("--checks", CHECKS, "--phases", "examples,coverage,fuzzing", "--max-examples", 10),
            *("--seed", 1, "--generation-database", "none", "--suppress-health-check", "all"),
            *selection,
            check=False,
            cwd=tmp_path,
        )
        assert done.returncode == 0, done.stdout + done.stderr + server.output[-5000:]
        assert "Traceback" not in server.output
