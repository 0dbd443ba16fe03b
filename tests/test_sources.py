"""Sources, through their real clients, against a loopback server."""

import gzip
import hashlib
import io
import json
import threading
import time
import zipfile
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from bakeoff.data.sources import download
from bakeoff.errors import BakeoffError
from bakeoff.files import read_json
from bakeoff.study.schema import Dataset, Download
from tests.helpers import (
    cli,
    matrix,
    patients,
    run_stages,
    small_study,
    table_of,
    write_study,
)

CSV = patients(60).to_csv(index=False).encode()
PATIENCE = {"timeout": 1.5, "tries": 2}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        replies = self.server.replies.get(self.path, [404])
        reply = replies[min(self.server.hits[self.path], len(replies) - 1)]
        self.server.hits[self.path] += 1
        if isinstance(reply, int):
            return self.send_error(reply)
        body = reply if isinstance(reply, bytes) else CSV
        self.send_response(200)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body if isinstance(reply, bytes) else body[: len(body) // 2])
        self.wfile.flush()
        return time.sleep(4 if reply == "stall" else 0)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(here, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.url, server.hits = f"http://127.0.0.1:{server.server_port}", Counter()
    server.replies = {
        "/api?id=7": [described(f"{server.url}/data.csv")],
        "/data.csv": [CSV],
        "/mirror.csv": [CSV],
    }
    monkeypatch.setenv("BAKEOFF_UCI_API", f"{server.url}/api")
    monkeypatch.setenv("BAKEOFF_PMLB_URL", server.url)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def described(data_url, **roles):
    roles = {"age": "Feature", "outcome": "Target"} | roles
    variables = [{"name": name, "role": role} for name, role in roles.items()]
    data = {
        "uci_id": 7,
        "name": "Seven",
        "data_url": data_url,
        "variables": variables,
        "additional_info": None,
        "intro_paper": None,
    }
    return json.dumps({"status": 200, "data": data}).encode()


def fetch(source):
    sources = Dataset(source=source, target="").source
    origin = download(sources, Download(**PATIENCE), "by-hand.csv", Path("raw"))
    return Path("raw").rename(origin.file_name)


@pytest.mark.parametrize(
    ("replies", "delivered_by", "requests"),
    [
        ({}, "uci", 1),
        ({"/api?id=7": [502, described("{url}/data.csv")]}, "uci", 2),
        ({"/data.csv": [502, CSV]}, "uci", 2),
        ({"/api?id=7": [502]}, "mirror", 2),
        ({"/data.csv": ["stall"]}, "mirror", 2),
        ({"/data.csv": ["cut"]}, "mirror", 2),
        ({"/api?id=7": [described(None)]}, "mirror", 1),
        ({"/data.csv": [CSV + b"1,2,north,True,2024-01-01,ill\n"]}, "mirror", 1),
    ],
    ids=[
        "success",
        "one 502",
        "one 502 on the file",
        "502",
        "stall",
        "cut off",
        "not importable",
        "changed",
    ],
)
def test_the_download_rule(server, replies, delivered_by, requests):
    for path, answers in replies.items():
        server.replies[path] = [
            a.replace(b"{url}", server.url.encode()) if isinstance(a, bytes) else a for a in answers
        ]
    source = [{"location": "uci:7", "shape": [60, 6]}, f"{server.url}/mirror.csv"]
    cli(
        "run",
        write_study(small_study(None, {"source": source}, download=PATIENCE)),
        "--until",
        "download",
    )
    (origin,) = Path("results/s/jobs/t").glob("origin.json")
    assert delivered_by in read_json(origin)["location"]
    assert origin.with_name("download.raw").read_bytes() == CSV
    assert server.hits["/api?id=7"] == requests


def test_ucis_other_targets_and_identifiers_are_not_features(server):
    server.replies["/api?id=7"] = [described(f"{server.url}/data.csv", smoker="Target", age="ID")]
    for keep, left_out in (([], {"smoker", "age"}), (["smoker"], {"age"})):
        results = run_stages(small_study(None, {"source": "uci:7", "keep": keep}))
        assert results.record["data"]["t"]["left_out"].keys() == left_out


def test_with_no_source_the_error_says_where_to_put_the_file(server):
    server.replies = {"/api?id=7": [502], "/mirror.csv": ["cut"]}
    study = write_study(
        small_study(None, {"source": ["uci:7", f"{server.url}/mirror.csv"]}, download=PATIENCE)
    )
    output = cli("check", study, succeeds=False)
    assert "cut off" in output
    assert "make demo" in output
    assert not [path for path in Path("results/s/jobs").rglob("*download*") if path.is_file()]
    place = Path(next(word for word in output.split() if word.startswith("downloads/")).rstrip("."))
    place.parent.mkdir()
    place.write_bytes(CSV)
    assert "60 rows" in cli("check", study)


def test_a_pinned_hash(server):
    source = {"location": f"{server.url}/data.csv", "sha256": hashlib.sha256(CSV).hexdigest()}
    assert fetch(source).read_bytes() == CSV
    for reply, message in (
        (CSV + b"\n", "has changed"),
        (404, "no such data set"),
        ("stall", "stopped answering"),
    ):
        server.replies["/data.csv"] = [reply]
        with pytest.raises(BakeoffError, match=message):
            fetch(source)
        assert not list(Path().glob("*raw"))


def test_a_web_page_is_not_a_table(server):
    server.replies["/data.csv"] = [b"<!DOCTYPE html><p>Sign in</p>"]
    with pytest.raises(BakeoffError, match="web page"):
        fetch(f"{server.url}/data.csv")


def test_headerless_zip_members_are_joined(server):
    header, *lines = CSV.decode().splitlines()
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("deep/b.data", "\n".join(lines[20:]))
        archive.writestr("a.data", "\n".join(lines[:20]))
    server.replies["/a+b.zip"] = [content.getvalue()]
    source = {
        "location": f"{server.url}/a+b.zip",
        "member": ["a.data", "b.data"],
        "columns": header.split(","),
        "shape": [60, 6],
    }
    assert list(matrix(table_of(fetch(source)))[:, 0]) == list(patients(60).age)


@pytest.mark.parametrize("name", ["iris", "_deprecated_iris"])
def test_pmlb(server, name):
    server.replies[f"/{name}/{name}.tsv.gz"] = [gzip.compress(CSV.replace(b",", b"\t"))]
    assert len(table_of(fetch("pmlb:iris")).y) == 60
    with pytest.raises(BakeoffError, match="no such data set") as refusal:
        fetch("pmlb:irises")
    assert "network" not in str(refusal.value)


@pytest.mark.parametrize(
    "row", ["{n},{x},2020-01-0{x},{y}", "{{0 {n},1 {x},2 2020-01-0{x},3 {y}}}"]
)
def test_openml_with_dates_and_sparse_rows(server, monkeypatch, row):
    kinds = {"key": "numeric", "x": "numeric", "seen": "date yyyy-MM-dd", "outcome": "{a,b}"}
    lines = ["@relation r", *(f"@attribute {name} {kind}" for name, kind in kinds.items()), "@data"]
    arff = "\n".join(
        [*lines, *(row.format(n=n * n, x=1 + n % 3, y="ab"[n % 2]) for n in range(9))]
    ).encode()
    about = {
        "url": f"{server.url}/r.arff",
        "row_id_attribute": "key",
        "md5_checksum": hashlib.md5(arff).hexdigest(),
    }
    server.replies |= {
        "/data/31": [json.dumps({"data_set_description": about}).encode()],
        "/r.arff": [arff],
        "/data/30": [b"{}"],
    }
    monkeypatch.setenv("BAKEOFF_OPENML_API", server.url)
    study = small_study(None, {"source": ["openml:30", "openml:31"]}, folds=2)
    assert run_stages(study).record["data"]["t"]["kinds"] == {"x": "number", "seen": "date"}
