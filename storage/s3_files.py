"""Uploaded files in an S3-compatible bucket. Imported only when one is set."""

import asyncio
import re
import secrets
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from obstore.exceptions import BaseError
from obstore.store import S3Store

from storage.files import CHUNK_BYTES, FileMissing, StoreError, StoreFull, location

if TYPE_CHECKING:
    from obstore.store import S3Credential

# Each transfer holds a few 5 MiB parts in memory. The others wait in the spool.
_TRANSFERS = 4
_PARTS_AT_ONCE = 2
_ERROR_CODE = re.compile(r"<Code>(\w+)</Code>")
_HTTP_STATUS = re.compile(r"status code: (\d{3}[\w ]*)")
_DEEPEST_CAUSE = re.compile(r'(?:message|error): "([^"]+)"')
_PLAIN_CAUSES = {
    "InvalidCertificate": "its certificate is not trusted",
    "InvalidMessage": "it does not speak TLS",
    "TimedOut": "it did not answer in time",
}


class BucketStore:
    def __init__(
        self,
        endpoint: str,
        bucket: str,
        *,
        region: str,
        access_key: str,
        secret_key: str,
        path_style: bool,
    ) -> None:
        scheme, host = endpoint.split("://", 1)
        self.url = f"{endpoint}/{bucket}" if path_style else f"{scheme}://{bucket}.{host}"
        self._transfers = asyncio.Semaphore(_TRANSFERS)
        keys: S3Credential = {
            "access_key_id": access_key,
            "secret_access_key": secret_key,
            "expires_at": None,
        }
        # Address and keys are given in full, so that no AWS_ variable or metadata service counts.
        self._bucket = S3Store(
            bucket,
            endpoint=self.url,
            aws_endpoint_url_s3=self.url,
            virtual_hosted_style_request=True,
            region=region,
            disable_bulk_delete=True,
            credential_provider=lambda: keys,
            client_options={
                "allow_http": True,
                "connect_timeout": "5s",
                "read_timeout": "30s",
                "timeout": "24h",  # A download lasts as long as its reader takes.
            },
            retry_config={"max_retries": 2, "retry_timeout": timedelta(seconds=10)},
        )

    async def check(self) -> None:
        """Write, read and remove a file, as uploads will."""
        file_id, content = secrets.token_hex(16), b"Feida is checking this bucket."
        with _bucket_errors():
            await self._bucket.put_async(location(file_id), content)
        try:
            if [chunk async for chunk in self.read(file_id, range(len(content)))] != [content]:
                raise StoreError("it does not give back what was written")
        finally:
            await self.remove(file_id)

    async def keep(self, file_id: str, spooled: Path) -> None:
        async with self._transfers:
            with _bucket_errors():
                await self._bucket.put_async(
                    location(file_id), spooled, max_concurrency=_PARTS_AT_ONCE
                )

    async def read(self, file_id: str, span: range) -> AsyncGenerator[bytes, None]:
        with _bucket_errors():
            found = await self._bucket.get_async(
                location(file_id), options={"range": (span.start, span.stop)}
            )
            async for chunk in found.stream(min_chunk_size=CHUNK_BYTES):
                yield bytes(chunk)

    async def remove(self, file_id: str) -> None:
        with suppress(FileMissing), _bucket_errors():
            await self._bucket.delete_async(location(file_id))


@contextmanager
def _bucket_errors() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise FileMissing(_reason(str(error))) from error
    except (BaseError, OSError) as error:
        reason = _reason(str(error))
        raise (StoreFull if "StorageFull" in reason else StoreError)(reason) from error


def _reason(report: str) -> str:
    """The library reports a page of nested causes."""
    if answer := _ERROR_CODE.search(report) or _HTTP_STATUS.search(report):
        return f"it answered {answer[1]}"
    for sign, plain in _PLAIN_CAUSES.items():
        if sign in report:
            return plain
    if cause := _DEEPEST_CAUSE.search(report):
        return cause[1]
    return report.partition("\n")[0]
