"""The OpenAPI schema is valid, and schemathesis finds no crash and no answer unlike it."""

import json

import pytest
from django.core.management import call_command

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_headers_conformance,response_schema_conformance"
)
SET_UP = """
import json
from django.conf import settings
from annotations.services import tokens
from tests.service import world

settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
made = world.build()
# The owner of the draft, job and token, raised so that no operation stops at a refusal.
made.annotator.is_superuser = True
made.annotator.save()
print(json.dumps([tokens.create(user=made.annotator, name="Fuzzing")[1], made.ids]))
"""


def test_the_schema_is_valid_and_needs_no_guess(tmp_path):
    call_command("spectacular", validate=True, fail_on_warn=True, file=str(tmp_path / "api.yaml"))


@pytest.mark.processes
@pytest.mark.parametrize("installation", ["lab", "deployed"])
def test_schemathesis_finds_nothing(request, installation, tmp_path):
    lab = request.getfixturevalue(installation)
    lab.env["LABELR_API_CALLS_PER_MINUTE"] = "1000000"
    token, ids = json.loads(lab.shell(SET_UP))
    server = lab.serve("--no-worker")
    config = tmp_path / "schemathesis.toml"
    lines = (f'"path.{name}" = {json.dumps(value)}' for name, value in ids.items())
    config.write_text("\n".join(["[parameters]", *lines]))

    # Deletions come last, and the project's very last, so that the rest meet real things.
    whole_project = ["--include-operation-id", "projects_destroy"]
    for selection in (
        ["--exclude-method", "DELETE"],
        ["--include-method", "DELETE", "--exclude-operation-id", "projects_destroy"],
        whole_project,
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
