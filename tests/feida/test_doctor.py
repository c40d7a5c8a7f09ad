"""`feida doctor`, with things broken one after another."""

import json

from tests.support.redis import RedisServer
from tests.support.server import free_port

SECRET = "hunter2"


def examine(server):
    """What each check said, and which of them failed."""
    done = server.run("doctor", "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, done.stderr) == (0 if report["ok"] else 1, "")
    assert SECRET not in done.stdout
    assert all(bool(each["fix"]) == (each["status"] != "ok") for each in report["findings"])
    told = {}
    for each in report["findings"]:
        line = f"{each['status']}: {each['detail']} {each['fix']}\n"
        told[each["check"]] = told.get(each["check"], "") + line
    return told, {each["check"] for each in report["findings"] if each["status"] == "failed"}


def test_it_makes_nothing_and_names_a_bad_setting(new_server):
    server = new_server()
    done = server.run("doctor")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "Nothing failed.")
    assert list(server.folder.iterdir()) == []
    server.settings["FEIDA_DATABASE_URL"] = f"postgres://me:{SECRET}@host/name"
    assert "write it as mysql://" in examine(server)[0]["settings"]
    server.settings = {"OPENAI_BASE_URL": f"http://me:{SECRET}@127.0.0.1:{free_port()}/v1"}
    assert "(OPENAI_BASE_URL): it cannot hold a user" in examine(server)[0]["settings"]


def test_it_passes_a_cluster_and_notices_another_redis(pair, model, new_server):
    told, failed = examine(pair[0])
    assert failed == set() and "listening on it: 2" in told["redis"]
    assert all(f":{node.port}" in told["database"] for node in pair)
    assert "innodb_flush_log_at_trx_commit is 2" in told["database"]
    assert [call.kind for call in model.calls] == ["generate", "grade"]

    other = RedisServer().start()
    try:
        other.client.config_set("maxmemory", "100mb", "maxmemory-policy", "allkeys-lru")
        settings = {"FEIDA_REDIS_URL": other.url, "FEIDA_PROVIDER": "none"}
        told, failed = examine(new_server(pair.settings | settings))
    finally:
        other.kill()
    assert failed == {"redis"}
    assert "not listening" in told["redis"] and "noeviction" in told["redis"]


def test_each_fault_is_named_with_its_fix(new_server, mysql, model, tmp_path):
    closed = f"127.0.0.1:{free_port()}"
    url = mysql.new_database()
    broken = {
        "FEIDA_DATABASE_URL": url.replace("root@", f"root:{SECRET}@"),
        "FEIDA_REDIS_URL": f"redis://:{SECRET}@{closed}",
        "ANTHROPIC_API_KEY": SECRET,
        "FEIDA_BACKUP_BASE_URL": f"http://{closed}/v1",
        "FEIDA_ENCODER": str(tmp_path / "no-encoder"),
        "FEIDA_CHROMA_URL": f"http://{closed}",
        "FEIDA_S3_BUCKET": "alone",
    }
    server = new_server(model.settings | broken)
    server.data.write_text("a file")
    told, failed = examine(server)
    fixes = {
        "folder": "--data",
        "database": "user and password",
        "redis": "Start Redis",
        "model": "ANTHROPIC_API_KEY",
        "backup": "FEIDA_BACKUP_BASE_URL",
        "encoder": "feida encoder --to",
        "chroma": "chroma run",
        "media": "FEIDA_S3_ENDPOINT",
    }
    assert failed == fixes.keys()
    assert [check for check, fix in fixes.items() if fix not in told[check]] == []

    server = new_server({"FEIDA_DATABASE_URL": url})
    assert examine(server)[1] == set() and mysql.is_empty(url)
    mysql.query("CREATE TABLE alembic_version SELECT '9999' AS version_num", url.split("/")[-1])
    assert "Upgrade Feida" in examine(server)[0]["database"]
