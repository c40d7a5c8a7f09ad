"""The `feida` command, run as a user runs it."""

import json
import socket
import stat
from importlib.metadata import version

import pytest
from sqlalchemy import make_url
from typer.testing import CliRunner

from feida.cli import app
from feida.settings import load_settings
from storage.errors import OperatorError
from tests.conftest import SHOP
from tests.support.databases import on_sqlite
from tests.support.model_server import HttpError
from tests.support.server import free_port


def assert_one_line(done, *parts):
    assert done.returncode == 1
    (line,) = (done.stdout + done.stderr).splitlines()
    assert all(str(part) in line for part in parts), line


def test_ask_names_the_mode_and_the_source(server):
    done = server.run("ask", "电热水壶保修多久")
    assert "两年" in done.stdout and done.stdout.endswith("来源：保修说明\n")
    assert "no-key mode" in done.stderr


@on_sqlite
def test_json_output_is_all_that_is_printed(server):
    answer = json.loads(server.run("ask", "opening hours", "--json").stdout)
    assert (answer["mode"], answer["sources"][0]["id"]) == ("knowledge", "hours")
    found = json.loads(server.run("search", "kettle price", "-k", 2, "--json").stdout)
    assert found == server.request("/api/search", {"query": "kettle price", "k": 2})[1]


@on_sqlite
def test_chat_remembers_the_last_question(server):
    lines = "How much does the glass teapot hold?\n\nAnd its price?\n/quit\nkettle\n"
    answers = server.run("chat", "--json", stdin=lines).stdout.splitlines()
    assert [json.loads(line)["sources"][0]["id"] for line in answers] == ["teapot", "teapot"]


def test_ask_with_a_model_says_so_and_fails_when_it_does(claude_server, model):
    model.script["generate"] = ["\x1b[2JCleared"]
    done = claude_server.run("ask", "refunds")
    assert (done.returncode, done.stdout, "model mode" in done.stderr) == (0, "[2JCleared\n", True)
    model.script["generate"] = [HttpError(401, "authentication_error")]
    done = claude_server.run("ask", "refunds")
    assert (done.returncode, "authentication_error" in done.stderr) == (1, True)


def test_each_file_is_ingested_or_fails_alone(new_server, tmp_path):
    folder = tmp_path / "docs"
    (folder / ".git").mkdir(parents=True)
    (folder / ".git" / "hidden.txt").write_text("hidden")
    (folder / "good.md").write_text("# Good\n\nText.")
    (folder / "bad.jsonl").write_text("{")
    (folder / "logo.png").write_bytes(b"")
    done = new_server(cold=True).run(
        "ingest", folder, tmp_path / "gone.md", SHOP / "faq.jsonl", "--json"
    )
    assert done.returncode == 1
    assert [(r["source"].rsplit("/")[-1], r["status"]) for r in json.loads(done.stdout)] == [
        ("bad.jsonl", "failed"),
        ("good.md", "added"),
        ("logo.png", "skipped"),
        ("gone.md", "failed"),
        ("faq.jsonl", "added"),
    ]


def test_an_unknown_bot_lists_the_known_ones(new_server):
    assert_one_line(new_server().run("ingest", SHOP, "--bot", "nobody"), "assistant, guide")


def test_the_first_start_makes_a_private_key_and_prints_the_address(new_server):
    server = new_server({"FEIDA_API_KEY": ""}, cold=True).start()
    assert server.log.startswith("Feida is running.")
    key_file = server.data / "api-key"
    key = key_file.read_text().strip()
    assert server.request("/api/search", {"query": "x"}, key)[0] == 200
    assert stat.S_IMODE(key_file.stat().st_mode) == 0o600
    assert server.url in server.log and "no-key mode" in server.log and key not in server.log

    server.cold = False
    second = server.run("serve", "--port", free_port(), "--tcp-port", free_port())
    assert_one_line(second, "Another Feida server", server.data)
    assert server.stop() == 0
    assert server.start().request("/api/search", {"query": "x"}, key)[0] == 200


@pytest.mark.parametrize(("flag", "other"), [("--port", "--tcp-port"), ("--tcp-port", "--port")])
def test_a_taken_port(new_server, flag, other):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert_one_line(new_server().run("serve", flag, port, other, 0), f"{port} is taken", flag)


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("FEIDA_PORT", "eighty", "integer"),
        ("FEIDA_RATE_LIMITS", "maybe", "boolean"),
        ("FEIDA_DATABASE_URL", "postgres://me:hunter2@127.0.0.1/feida", "mysql://user:password"),
        ("FEIDA_DATABSE_URL", "hunter2", "Did you mean FEIDA_DATABASE_URL"),
        ("FEIDA_PROT", "8080", "Did you mean FEIDA_PORT"),
        ("FEIDA_SMTP_URL", "mail.example:hunter2", "smtp://user:password"),
        ("FEIDA_SMTP_URL", "smtp://me:hunter2@127.0.0.1:99999", "port"),
        ("FEIDA_DATABASE_URL", "mysql://me:hunter2@127.0.0.1/feida?useSSL=false", "no options"),
        ("FEIDA_TLS_CERT", __file__, "PEM"),
        ("ANTHROPIC_BASE_URL", "127.0.0.1", "http://"),
    ],
)
def test_a_bad_setting(new_server, variable, value, cause):
    done = new_server({variable: value}).run("serve")
    assert_one_line(done, variable, cause)
    assert "hunter2" not in done.stderr


@pytest.mark.parametrize(("text", "cause"), [("prot = 1", "prot"), ("port = ", "line 1")])
def test_a_bad_settings_file(new_server, text, cause):
    server = new_server()
    (server.folder / "feida.toml").write_text(f"{text}\n")
    assert_one_line(server.run("serve"), "feida.toml", cause)


def test_the_environment_overrides_the_settings_file(new_server):
    server = new_server({"FEIDA_SUPPORT_CONTACT": "call 12345"})
    (server.folder / "feida.toml").write_text('\ufeffsupport_contact = "write to us"\n')
    assert server.run("ask", "anything").stdout.endswith("contact us: call 12345\n")
    del server.settings["FEIDA_SUPPORT_CONTACT"]
    assert server.run("ask", "anything").stdout.endswith("contact us: write to us\n")


def test_a_password_with_an_at_sign_stays_out_of_the_host():
    settings = load_settings(database_url="mysql://me:p@ss#1%40@127.0.0.1:1/feida")
    url = make_url(settings.database_url.get_secret_value())
    assert (url.password, url.host) == ("p@ss#1@", "127.0.0.1")


@pytest.mark.parametrize(
    ("text", "hint"),
    [("prot = 1", "mean port"), ("FEIDA_PORT = 1", "mean port"), ("[web]\nport = 1", "sections")],
)
def test_a_wrong_key_gets_a_hint(tmp_path, monkeypatch, text, hint):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "feida.toml").write_text(text)
    with pytest.raises(OperatorError, match=hint):
        load_settings()


def test_it_tells_its_version():
    assert CliRunner().invoke(app, ["--version"]).stdout == f"feida {version('feida')}\n"


def test_an_unreachable_database(new_server):
    port = free_port()
    server = new_server({"FEIDA_DATABASE_URL": f"mysql://me:hunter2@127.0.0.1:{port}/feida"})
    done = server.run("serve", "--port", 0, "--tcp-port", 0)
    assert_one_line(done, f"127.0.0.1:{port}", "FEIDA_DATABASE_URL")
    assert "hunter2" not in done.stderr


def test_a_mysql_password_from_a_file_and_a_wrong_one(new_server, mysql, tmp_path):
    url = mysql.new_database().replace("root@", "shop@")
    mysql.query("CREATE USER shop@'127.0.0.1' IDENTIFIED BY 'p@ss/w:rd%'")
    mysql.query("GRANT ALL ON *.* TO shop@'127.0.0.1'")
    file = tmp_path / "password"
    server = new_server({"FEIDA_DATABASE_URL": url, "FEIDA_DATABASE_PASSWORD_FILE": str(file)})
    file.write_text("wrong\n")
    assert_one_line(server.run("ingest", SHOP), "Access denied")
    file.write_text("p@ss/w:rd%\n")
    assert server.run("ingest", SHOP).returncode == 0


def test_a_data_folder_that_holds_no_database(new_server):
    server = new_server()
    server.data.mkdir()
    (server.data / "feida.db").write_text("not a database " * 100)
    assert_one_line(server.run("search", "x"), "feida.db", "not a database")
