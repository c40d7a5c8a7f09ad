"""Takes a sign-in code to its owner: by SMTP, by the operator's HTTP hook, or on stdout."""

import asyncio
import logging
from dataclasses import dataclass, field
from email.message import EmailMessage
from email.utils import formatdate, make_msgid

import aiohttp
import aiosmtplib
from yarl import URL

from messaging.sign_in.codes import CODE_MINUTES
from storage.errors import PlainError

log = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 20
_MAX_UNDER_WAY = 200
_SUBMISSION_PORT, _SMTPS_PORT = 587, 465
_LETTER = """您的登录验证码是 {code}，{minutes} 分钟内有效。如非本人操作，请忽略。

Your sign-in code is {code}. It is good for {minutes} minutes.
If you did not ask for it, ignore this message.
"""


@dataclass(repr=False)
class Courier:
    smtp_url: str = ""
    smtp_sender: str = ""
    hook_url: str = ""
    hook_token: str = ""
    _under_way: set[asyncio.Task[None]] = field(default_factory=set)

    def deliver(self, account: str, code: str) -> None:
        """Returns at once, so that no wait or failure tells whether the account exists."""
        if len(self._under_way) >= _MAX_UNDER_WAY:
            log.error("A sign-in code was not sent: too many are waiting to go out")
            return
        self._under_way.add(task := asyncio.create_task(self._deliver(account, code)))
        task.add_done_callback(self._under_way.discard)

    async def _deliver(self, account: str, code: str) -> None:
        try:
            async with asyncio.timeout(_TIMEOUT_SECONDS):
                if self.smtp_url and "@" in account:
                    await self._mail(account, code)
                elif self.hook_url:
                    await self._call_hook(account, code)
                else:
                    # With the banner and its admin link, since the log holds no secrets.
                    print(f"Sign-in code for {account}: {code}", flush=True)
        except aiosmtplib.SMTPResponseException as error:
            log.error("A sign-in code was not sent: the mail server answered %d", error.code)
        except (OSError, aiohttp.ClientError, aiosmtplib.SMTPException, PlainError) as error:
            log.error("A sign-in code was not sent: %s", error)

    async def _mail(self, address: str, code: str) -> None:
        letter = EmailMessage()
        letter["From"], letter["To"] = self.smtp_sender, address
        letter["Subject"] = "登录验证码 · Your sign-in code"
        letter["Date"] = formatdate()
        letter["Message-ID"] = make_msgid(domain=letter["From"].addresses[0].domain)
        letter.set_content(_LETTER.format(code=code, minutes=CODE_MINUTES), cte="base64")
        url = URL(self.smtp_url)
        is_smtps = url.scheme == "smtps"
        await aiosmtplib.send(
            letter,
            hostname=url.host,
            port=url.explicit_port or (_SMTPS_PORT if is_smtps else _SUBMISSION_PORT),
            username=url.user,
            password=url.password,
            use_tls=is_smtps,
            # A password never travels in the clear. None means: if the server offers it.
            start_tls=True if url.user and not is_smtps else None,
        )

    async def _call_hook(self, account: str, code: str) -> None:
        body = {
            "account": account,
            "kind": "email" if "@" in account else "mobile",
            "code": code,
            "minutes": CODE_MINUTES,
        }
        headers = {"Authorization": f"Bearer {self.hook_token}"} if self.hook_token else {}
        async with aiohttp.request(
            "POST", self.hook_url, json=body, headers=headers, allow_redirects=False
        ) as response:
            if response.status >= 300:
                raise PlainError(f"the hook answered {response.status}")
