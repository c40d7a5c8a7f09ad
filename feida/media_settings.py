"""The settings for uploads, and the media service that they make."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated, TypeAlias

from pydantic import BaseModel, Field, SecretStr, field_validator

from messaging.media import MB, Limits, Media
from messaging.periodic import repeat, rest
from messaging.upload_tickets import Tickets
from storage.cluster.membership import Cluster
from storage.cluster.peer_files import PeerStore
from storage.cluster.removed_files import remove_listed
from storage.database import DATABASE_ERRORS, Database
from storage.errors import OperatorError
from storage.files import DiskStore, FileStore, Spool, StoreError

_SWEEP_SECONDS = 600
_REMOVALS_SECONDS = 3600
_SETTLE_SECONDS = 2
_Megabytes: TypeAlias = Annotated[int, Field(ge=0, le=2**30)]
_S3_ESSENTIALS = ("s3_endpoint", "s3_bucket", "s3_access_key", "s3_secret_key")
_ENDPOINT = re.compile(r"https?://([\w.-]+|\[[\da-fA-F:]+\])(?::(\d{1,5}))?/?", re.ASCII)


class MediaSettings(BaseModel):
    max_upload_mb: _Megabytes = 100
    max_guest_upload_mb: _Megabytes = 5
    daily_upload_mb: _Megabytes = 5120
    guest_daily_upload_mb: _Megabytes = 25
    all_guests_daily_upload_mb: _Megabytes = 1024

    s3_endpoint: str | None = None
    s3_bucket: str | None = None
    s3_region: str = "us-east-1"
    s3_access_key: SecretStr | None = None
    s3_secret_key: SecretStr | None = None
    s3_path_style: bool = True

    @property
    def uses_s3(self) -> bool:
        return any(getattr(self, name) for name in _S3_ESSENTIALS)

    @field_validator("s3_endpoint")
    @classmethod
    def _is_an_endpoint(cls, value: str | None) -> str | None:
        if value and not ((found := _ENDPOINT.fullmatch(value)) and int(found[2] or 0) < 2**16):
            raise ValueError("write it as https://host or http://host:port, without the bucket")
        return value and value.rstrip("/")

    @field_validator("s3_bucket", "s3_region")
    @classmethod
    def _is_a_name(cls, value: str | None) -> str | None:
        if value is not None and not re.fullmatch(r"\w[\w.-]*", value, re.ASCII):
            raise ValueError("it must be a plain name of letters, digits, dots and dashes")
        return value

    @field_validator("s3_access_key", "s3_secret_key")
    @classmethod
    def _is_a_key(cls, value: SecretStr | None) -> SecretStr | None:
        if value and not re.fullmatch(r"[ -~]+", value.get_secret_value()):
            raise ValueError("it must be ASCII, on one line")
        return value


@asynccontextmanager
async def open_media(
    settings: MediaSettings, folder_path: Path, database: Database, cluster: Cluster
) -> AsyncIterator[Media]:
    """Call while holding the data folder: it clears unfinished uploads. Raises OperatorError."""
    store = await open_store(settings, folder_path)
    disk = store if isinstance(store, DiskStore) else None
    if disk and cluster.is_shared:
        store = PeerStore(disk, database, cluster)
    limits = Limits(
        file=settings.max_upload_mb * MB,
        guest_file=settings.max_guest_upload_mb * MB,
        member_day=settings.daily_upload_mb * MB,
        guest_day=settings.guest_daily_upload_mb * MB,
        all_guests_day=settings.all_guests_daily_upload_mb * MB,
    )
    spool = await asyncio.to_thread(Spool, folder_path)
    await asyncio.to_thread(spool.clear)
    media = Media(database, await Tickets.open(database), spool, store, limits)
    if len(cluster.nodes) == 1:  # Or they may be under way on another node.
        await media.sweep(older_than_ms=0)
    jobs = [asyncio.create_task(repeat(media.sweep, _SWEEP_SECONDS))]
    if disk:
        jobs.append(asyncio.create_task(_catch_up_on_removals(disk, database, cluster)))
    if isinstance(store, PeerStore):
        jobs.append(asyncio.create_task(store.warn_if_apart(spool)))
    try:
        yield media
    finally:
        for job in jobs:
            job.cancel()
        await asyncio.wait(jobs)


async def _catch_up_on_removals(disk: DiskStore, database: Database, cluster: Cluster) -> None:
    """At start, and whenever this node may have missed a note."""
    (is_due := asyncio.Event()).set()
    cluster.bus.gap_watchers.append(is_due.set)

    async def remove_missed() -> None:
        await rest(is_due, _REMOVALS_SECONDS)
        try:
            await remove_listed(database, disk)
        except DATABASE_ERRORS:
            is_due.set()
            raise

    await repeat(remove_missed, _SETTLE_SECONDS)


async def open_store(settings: MediaSettings, folder_path: Path) -> FileStore:
    return await _open_bucket(settings) if settings.uses_s3 else DiskStore(folder_path)


async def _open_bucket(settings: MediaSettings) -> FileStore:
    endpoint, bucket = settings.s3_endpoint, settings.s3_bucket
    access_key, secret_key = settings.s3_access_key, settings.s3_secret_key
    if not (endpoint and bucket and access_key and secret_key):
        missing = [name.upper() for name in _S3_ESSENTIALS if not getattr(settings, name)]
        raise OperatorError(f"To keep files in S3, also set FEIDA_{' and FEIDA_'.join(missing)}.")

    from storage.s3_files import BucketStore

    store = BucketStore(
        endpoint,
        bucket,
        region=settings.s3_region,
        access_key=access_key.get_secret_value(),
        secret_key=secret_key.get_secret_value(),
        path_style=settings.s3_path_style,
    )
    try:
        await store.check()
    except StoreError as error:
        raise OperatorError(
            f"Cannot use the S3 bucket at {store.url}: {error}. Check the FEIDA_S3_ settings."
        ) from error
    return store
