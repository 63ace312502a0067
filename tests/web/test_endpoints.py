"""The JSON endpoints, on servers that listen on loopback."""

import json
import signal
import socket
import subprocess
import sys
from functools import partial

import httpx
import pytest

from bayes_sym import InputError, serve
from bayes_sym.web import application
from bayes_sym.web.forms import FORMS
from bayes_sym.web.guard import HostPolicy

pytestmark = pytest.mark.slow
MARKUP = "<img src=x onerror=alert(1)>"


def connect(server):
    return httpx.Client(base_url=server.url, timeout=120, trust_env=False)


@pytest.fixture(scope="module")
def client(tool_server):
    with connect(tool_server) as client:
        yield client


@pytest.fixture(scope="module")
def student(practice_server):
    with connect(practice_server) as client:
        yield client


@pytest.mark.parametrize(
    ("form", "fields"),
    [pytest.param(form, fields, id=title) for form in FORMS[:3] for title, fields in form.examples.items()],
)
def test_each_example_is_previewed_and_decided(form, fields, client):
    previews = client.post(f"/api/{form.name}/preview", json=fields).json()["fields"]
    assert all(previews[name]["read_as"] for name in fields if name != "data")
    reply = client.post(f"/api/{form.name}", json=fields).json()
    assert reply.get("results", {"posterior": reply})["posterior"]["verdict"] in ("proved", "refuted")


def test_a_preview_has_inferred_types_and_the_position_of_an_error(client):
    fields = client.post("/api/prove/preview", json={"claim": "Var(X) >= 0", "assume": "a > 0\nb > )"}).json()["fields"]
    assert fields["claim"]["inferred"] == ["X random"]
    assert fields["assume"]["position"] == 10


def test_a_preview_has_the_condition_that_a_claim_states(client):
    field = client.post("/api/prove/preview", json={"claim": "x^2 > x for x > 1"}).json()["fields"]["claim"]
    assert (field["read_as"], field["inferred"]) == ("x^2 > x", ["x > 1"])


@pytest.mark.parametrize(
    ("reference", "answer", "has_plot"),
    [
        ("x/(1 + x^2)", "x/(2 + x^2)", True),
        ("theta ~ Normal(1000, 4)", "Normal(1001, 4)", True),
        ("y ~ Poisson(3)", "Poisson(4)", True),
        ("x/2", "0.5x", False),
        ("1/2", "1/3", False),
        ("(x, 1)", "(2x, 1)", False),
    ],
)
def test_a_plot_is_drawn_where_it_shows_the_difference(reference, answer, has_plot, client):
    html = client.post("/api/check", json={"reference": reference, "answer": answer}).json()["html"]
    assert ("<svg" in html) is has_plot


@pytest.mark.parametrize("body", ["", "[]", "{", "[" * 10**5, '{"claim": 1}', '{"file": "a"}', '{"claim": "\\ud800"}'])
def test_a_bad_body_gets_a_message(body, client):
    response = client.post("/api/prove", content=body)
    assert response.status_code == 400 and response.json()["error"]


@pytest.mark.parametrize("is_chunked", [False, True])
def test_a_large_body_is_refused(is_chunked, client):
    body = json.dumps({"claim": "x" * 300_000}).encode()
    assert client.post("/api/prove", content=iter([body]) if is_chunked else body).status_code == 413


def test_a_full_queue_is_refused(assignment_path, monkeypatch):
    monkeypatch.setattr(application, "MAX_WAITING_REQUESTS", 0)
    with serve(assignment_path, port=0, jobs=1, block=False) as server, connect(server) as client:
        assert client.post("/api/problems/1", json={}).status_code == 503


@pytest.mark.parametrize("headers", [{"Host": "other.example"}, {"Origin": "http://other.example"}, {"Origin": "null"}])
def test_foreign_headers_are_refused(headers, client):
    assert client.post("/api/prove", json={"claim": "1 = 1"}, headers=headers).status_code == 403
    assert client.get("/", headers=headers).status_code == 403


@pytest.mark.parametrize(
    ("host", "header", "is_allowed"),
    [
        *(("127.0.0.1", header, True) for header in ("localhost:80", "[::1]:80", "127.0.0.1", "Proxy.example")),
        *(("127.0.0.1", header, False) for header in ("", "192.0.2.1:80", "localhost.other.example", "[")),
        ("0.0.0.0", "192.0.2.1:80", True),
        ("0.0.0.0", "other.example:80", False),
    ],
)
def test_the_host_policy(host, header, is_allowed):
    assert HostPolicy(host, ["proxy.example"]).allows(header) is is_allowed


def test_no_request_reads_a_file(client, tmp_path, derivation_file):
    (tmp_path / "private.tex").write_text("$$731 + 1 = 732$$")
    (tmp_path / "private.csv").write_text("x\n731\n")
    document = rf"\input{{{tmp_path}/private}} \input{{private}} $$1 + 1 = 2$$"
    reply = client.post("/api/audit", params={"name": f"{tmp_path}/notes.tex"}, content=document).json()
    assert [step["right"] for step in reply["steps"]] == ["2"] and len(reply["warnings"]) == 2
    response = client.post("/api/derive", json={"likelihood": "x ~ Poisson(t)", "data": f"{tmp_path}/private.csv"})
    assert "reads no files" in response.json()["error"]
    assert client.get(f"/reports/{derivation_file}").status_code == 404
    assert client.get("/reports/squares.py").status_code == 404


def test_text_stays_text(client, student):
    replies = [
        client.post("/api/check", json={"reference": "x", "answer": f"{MARKUP}\n\\text{{{MARKUP}}} = x"}).json()[
            "html"
        ],
        client.post("/api/prove/preview", json={"claim": f"x + ) {MARKUP}"}).json()["fields"]["claim"]["html"],
        client.post("/api/audit", params={"name": f"{MARKUP}.md"}, content=f"$$x = {MARKUP} = 1$$").json()["html"],
        client.get(f"/reports/{MARKUP}").text,
        student.post("/api/problems/3", json={"answer": MARKUP}).json()["html"],
    ]
    assert not any("<img" in html for html in replies)
    assert "<script>alert" not in student.get("/").text


@pytest.mark.parametrize(
    "answer", ["", "1", "Beta(1, 2)", "x", "2x = x + 1\nx = 1", "x(2)", "y_i", "[1, 2]", "0.7", ")"]
)
def test_practice_never_sends_the_key(answer, student):
    paths = [f"/api/problems/{number}{suffix}" for number in (1, 2, 3) for suffix in ("", "/preview")]
    responses = [student.get("/"), *(student.post(path, json={"answer": answer}) for path in paths)]
    assert {response.status_code for response in responses} == {200}
    for secret in ("731", "246", "977", "748", "1708", "<svg"):
        assert not [response.text for response in responses if secret in response.text]


def test_practice_offers_no_tools(student):
    assert student.post("/api/check", json={}).status_code == student.get("/reports").status_code == 404


def test_an_assignment_may_allow_the_counterexample(assignment_path, tmp_path):
    (tmp_path / "open.toml").write_text(f"hints_only = false\n{assignment_path.read_text()}")
    with serve(tmp_path / "open.toml", port=0, jobs=1, block=False) as server, connect(server) as client:
        html = client.post("/api/problems/3", json={"answer": "x^2"}).json()["html"]
    assert "Counterexample" in html and "<svg" in html


def test_a_busy_port_and_a_bad_assignment_are_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener, pytest.raises(InputError, match="port \\d+ is in use"):
        serve(port=listener.getsockname()[1], block=False)
    (tmp_path / "bad.toml").write_text("[[problem]]\nid = 'p'\nanswer = 'x +'")
    with pytest.raises(InputError, match="bad.toml, problem p"):
        serve(tmp_path / "bad.toml", port=0, block=False)


@pytest.mark.skipif(sys.platform == "win32", reason="it sends SIGINT")
def test_the_command_prints_a_loopback_address_and_stops_cleanly():
    command = [sys.executable, "-m", "bayes_sym", "serve", "--port=0", "--jobs=1", "--json"]
    restore_interrupts = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores SIGINT
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, preexec_fn=restore_interrupts, **streams) as process:
        try:
            url = json.loads(process.stdout.readline())["url"]
            assert url.startswith("http://127.0.0.1:")
            assert httpx.post(f"{url}api/prove", json={"claim": "1 < 2"}, timeout=60, trust_env=False).is_success
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=60) == ("", "")
        finally:
            process.kill()
    assert process.returncode == 0
