"""Checks that an installed Labelr predicts and serves its pages, with no checkout in reach."""

import json
import re
import subprocess
import sys
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from annotations.replays import SAMPLE_REPLAY

labelr = Path(sys.executable).with_name("labelr")
assert SAMPLE_REPLAY.is_relative_to(sys.prefix), SAMPLE_REPLAY

answer = json.loads(subprocess.check_output([labelr, "predict", SAMPLE_REPLAY, "--format", "json"]))
assert len(answer["players"]) == 2, answer
for player in answer["players"]:
    assert player["segments"] and player["league"]["name"], answer["warnings"]

fetch = build_opener(ProxyHandler({})).open
with subprocess.Popen(
    [labelr, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True
) as server:
    try:
        link = next(line.strip() for line in server.stdout if "/join/" in line)
        assets = re.findall(r'"(/static/[^"]+)"', fetch(link, timeout=60).read().decode())
        assert assets
        for asset in assets:
            assert fetch(link.split("/join/")[0] + asset, timeout=60).read()
    finally:
        server.terminate()
print(f"The installed package predicts, and serves a page with its {len(assets)} static files.")
