"""Only the browser that was given the address gets anything from the server."""

import http.client
import json
import signal
import socket
from urllib.parse import urlsplit

from fewlabel.app.routes import MOST_UPLOAD_BYTES

ROUTES = [
    *(("GET", path) for path in ("/", "/static/main.js", "/api/view", "/api/phrases", "/nothing")),
    *(("POST", f"/api/{path}") for path in ("upload", "download/table", "do/undo")),
    ("GET", "/api/image/0"),
]


def test_the_guard_and_the_limits(label, tmp_path, cli):
    server = label()
    address = urlsplit(server.address)
    allowed = {"Authorization": f"token {address.query.removeprefix('token=')}"}

    def send(method, path, headers, body=None):
        connection = http.client.HTTPConnection(address.hostname, address.port, timeout=30)
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        found = response.status, response.headers, response.read()
        connection.close()
        return found

    assert address.hostname == "127.0.0.1"
    status, headers, _ = send("GET", f"/?{address.query}", {})
    assert (status, "default-src 'none'" in headers["Content-Security-Policy"]) == (200, True)
    cookie = {"Cookie": headers["Set-Cookie"].partition(";")[0]}
    strangers = [
        {},
        {"Authorization": "token 0"},
        allowed | {"Host": f"example.org:{address.port}"},
        allowed | {"Origin": "http://example.org"},
        allowed | {"Origin": "null"},
    ]
    assert {send(*route, headers)[0] for route in ROUTES for headers in strangers} == {403}
    assert [route[1] for route in ROUTES if send(*route, cookie)[0] != 403] == ["/static/main.js"]
    assert send("GET", "/static/..%2Fguard.py", allowed)[0] == 404

    too_large = allowed | {"Content-Length": str(MOST_UPLOAD_BYTES + 1)}
    assert b"200 MB" in send("POST", "/api/upload?name=t.csv", too_large)[2]
    for body in ("{", "[]", '{"path": "x"}'):
        assert send("POST", "/api/do/begin", allowed, body)[0] == 400
    assert send("POST", "/api/upload?name=../../t.csv", allowed, "a,b\n1,2\n")[0] == 200
    assert json.loads(send("GET", "/api/view", allowed)[2])["start"]["preview"]["rows"] == [
        ["1", "2"]
    ]
    assert [path.parts[-3] for path in tmp_path.rglob("*t.csv")] == ["tables"]

    assert "--port" in cli("label", "--no-browser", "--port", address.port, fails=True)
    assert server.end(signal.SIGINT) == 0
    assert not list(tmp_path.rglob("*.csv*"))  # a copy without answers is not kept
    with socket.socket() as probe:
        assert probe.connect_ex((address.hostname, address.port)) != 0


def test_a_missing_file_is_named_before_anything_listens(cli):
    assert "no file none.csv" in cli("label", "none.csv", "--no-browser", fails=True)
