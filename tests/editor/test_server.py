"""The server lets in only its own page, and bad requests cost no work."""

import json
import socket
from urllib.parse import urlsplit

import httpx
import pytest
from websockets.exceptions import ConnectionClosedError, InvalidStatus
from websockets.sync.client import connect

from tickwise import CompileError, TickwiseError
from tickwise.editor import Editor, server
from tickwise.editor.channel import MAX_MESSAGE_BYTES


@pytest.fixture
def url(bundle, guard):
    with Editor(guard, port=0) as editor:
        yield editor.url


def origin_of(url):
    return f"http://{urlsplit(url).netloc}"


def get(url, **headers):
    return httpx.get(url, headers=headers, trust_env=False)


def channel(url, **options):
    options.setdefault("origin", origin_of(url))
    return connect(url.replace("http", "ws", 1) + "editor", proxy=None, **options)


def request(link, method, **params):
    link.send(json.dumps({"id": 1, "method": method, "params": params}))
    return json.loads(link.recv())


def test_the_page_is_served_on_loopback_with_a_policy_that_loads_nothing_else(url):
    assert urlsplit(url).hostname == "127.0.0.1"
    response = get(url)
    assert response.status_code == 200
    assert "default-src 'none'; script-src 'self';" in response.headers["content-security-policy"]
    assert "Eclipse Public License" in get(url + "THIRD-PARTY-NOTICES.txt").text


def test_each_editor_has_its_own_token(url, guard):
    with Editor(guard, port=0) as other:
        assert get(origin_of(other.url) + urlsplit(url).path).status_code == 403


@pytest.mark.parametrize("path", ["/", "/page.js", "/wrong/", "/é/page.js"])
def test_nothing_is_served_without_the_token(url, path):
    response = get(origin_of(url) + path)
    assert response.status_code == 403
    assert urlsplit(url).path not in response.text


@pytest.mark.parametrize(
    "headers", [{"Host": "example.test"}, {"Origin": "http://example.test"}, {"Origin": "null"}]
)
def test_another_host_or_origin_is_refused(url, headers):
    assert get(url, **headers).status_code == 403


@pytest.mark.parametrize("name", ["guard.yaml", "..%2Fserver.py", "%2E%2E/server.py"])
def test_only_the_bundle_is_served(url, name):
    assert get(url + name).status_code == 404


def test_a_channel_needs_the_token_and_the_pages_own_origin(url):
    for address, origin in (
        (url, None),
        (url, "http://example.test"),
        (origin_of(url) + "/wrong/", origin_of(url)),
    ):
        with pytest.raises(InvalidStatus, match="403"), channel(address, origin=origin):
            pass


@pytest.mark.parametrize(
    ("message", "code"),
    [("x" * (MAX_MESSAGE_BYTES + 1), 1009), ("[" * 100_000, 1008), ("{}", 1008), (b"\0", 1008)],
    ids=["too long", "too deep", "no request", "binary"],
)
def test_a_bad_message_closes_its_channel_and_loses_no_edit(url, message, code):
    with channel(url) as link:
        request(link, "edit", edits=[["rename", "weapon", "sword"]])
        with pytest.raises(ConnectionClosedError) as closed:
            link.send(message)
            link.recv()
    # A reset may overtake the closing frame while a long message is still being sent.
    assert closed.value.rcvd is None or closed.value.rcvd.code == code
    with channel(url) as link:
        snapshot = request(link, "open")["result"]["snapshot"]
    assert snapshot["graph"]["layers"][1]["name"] == "sword"


@pytest.mark.parametrize(
    ("method", "params", "reason"),
    [
        ("poll", {}, 'no request "poll"'),
        ("save", {"path": "other.yaml"}, "unexpected keyword argument 'path'"),
        ("edit", {"edits": [["save", "other.yaml"]]}, "no such edit"),
        ("edit", {"edits": [["rename", "weapon", "sword"], ["rename"]]}, "missing"),
        ("edit", {"edits": [["paste", "not: states", "weapon"]]}, "not a copy of states"),
        ("stub", {"kind": "state", "name": "import os"}, "letters"),
    ],
)
def test_a_bad_request_is_refused_and_changes_nothing(url, method, params, reason):
    with channel(url) as link:
        assert reason in request(link, method, **params)["error"]
        assert request(link, "open")["result"]["snapshot"]["canUndo"] is False


def test_a_port_in_use_is_named(bundle, guard):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(TickwiseError, match=f"cannot listen on port {port}"):
            Editor(guard, port=port)


def test_a_file_that_is_not_yaml_is_refused_at_its_line(guard):
    guard.write_text("tickwise: 1\nlayers:\n\tmain:\n")
    with pytest.raises(CompileError, match=r"guard\.yaml:3"):
        Editor(guard, port=0)


def test_without_the_bundle_or_node_the_error_names_both(guard, monkeypatch):
    monkeypatch.setattr(server, "BUNDLE", guard.parent)
    monkeypatch.setenv("PATH", "")
    with pytest.raises(TickwiseError, match=r"without the editor's page, and Node\.js is not"):
        Editor(guard, port=0)
