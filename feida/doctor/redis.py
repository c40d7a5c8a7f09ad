"""Checks Redis, and that every live node listens on this one."""

from contextlib import suppress
from typing import Any

from redis.asyncio import Redis
from redis.exceptions import AuthenticationError, RedisError, ResponseError
from yarl import URL

from feida.doctor.database import Stored
from feida.doctor.findings import Finding, Findings, failed, ok, warning
from feida.settings import Settings
from storage.cluster.redis_link import client_of, prefix_of

_ONE_PRIMARY = "Name a primary that is not in cluster mode in FEIDA_REDIS_URL."


async def check_redis(settings: Settings, stored: Stored) -> Findings:
    if not settings.redis_url:
        yield ok("None is set, so one server runs on this database.")
        return
    url = URL(address := settings.redis_url.get_secret_value())
    label, redis = f"Redis at {url.host}:{url.port or 6379}", client_of(address)
    try:
        await redis.ping()
        yield ok(f"{label} answers.")
        for finding in await _of_settings(redis):
            yield finding
        if settings.database_url:
            name = settings.database_url.get_secret_value().rpartition("/")[2]
            yield await _of_nodes(redis, prefix_of(redis, name), stored)
        else:
            yield warning("On SQLite it only caches.", "For a cluster, set FEIDA_DATABASE_URL too.")
    except AuthenticationError:
        fix = "Check the user and password in FEIDA_REDIS_URL, percent-encoded."
        yield failed(f"{label} refuses the password.", fix)
    except ResponseError as error:
        fix = "Check the number in FEIDA_REDIS_URL, and allow its user `~feida:* &feida:* +@all`."
        yield failed(f"{label} says: {error}", fix)
    except (RedisError, OSError) as error:
        fix = "Start Redis, and check the host, port and scheme in FEIDA_REDIS_URL."
        yield failed(f"Cannot reach {label}: {error}", fix)
    finally:
        await redis.aclose()


async def _of_settings(redis: Redis) -> list[Finding]:
    info: dict[str, Any] = {}
    with suppress(ResponseError):
        info = await redis.info()
    if not info:
        return [warning("Its settings could not be read.", "Allow its user the command INFO.")]
    if info.get("role") == "slave" or info.get("cluster_enabled"):
        return [failed("It is a replica, or in cluster mode.", _ONE_PRIMARY)]
    limit, policy = info.get("maxmemory"), info.get("maxmemory_policy")
    if limit and policy != "noeviction":
        risk = f"When full it evicts keys ({policy}), and pushes to those users are then late."
        return [warning(risk, "Set maxmemory-policy to noeviction.")]
    if limit and info["used_memory"] >= limit:
        return [failed("Its memory is full.", "Raise maxmemory.")]
    return []


async def _of_nodes(redis: Redis, prefix: str, stored: Stored) -> Finding:
    # Nobody listens here. It shows that this user may use keys and channels.
    await redis.publish(f"{prefix}doctor", b"")
    await redis.exists(f"{prefix}doctor")
    nodes = [node for node in stored.nodes if node.has_bus]
    counts = await redis.pubsub_numsub(*(f"{prefix}{node.number}" for node in nodes))
    if deaf := [node.label for node, (_, count) in zip(nodes, counts, strict=True) if not count]:
        return failed(
            f"These nodes are not listening on it: {', '.join(deaf)}.",
            "Give every node the same FEIDA_REDIS_URL, with the same number, and read their logs.",
        )
    return ok(f"Nodes listening on it: {len(nodes)}.")
