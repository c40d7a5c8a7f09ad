"""Signatures, as Standard Webhooks defines them."""

import hmac
from base64 import b64decode, b64encode

from yarl import URL

from gateway.webhooks.attempts import Letter
from gateway.webhooks.hooks import SECRET_PREFIX, Hook


def signed_letter(hook: Hook, event_id: str, body: bytes, now_ms: int) -> Letter:
    timestamp = str(now_ms // 1000)
    in_force = [hook.secret, hook.old_secret] if now_ms < hook.old_secret_until else [hook.secret]
    content = f"{event_id}.{timestamp}.".encode() + body
    keys = [b64decode(secret.removeprefix(SECRET_PREFIX)) for secret in in_force]
    headers = {
        "webhook-id": event_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": " ".join(f"v1,{signature(key, content)}" for key in keys),
    }
    return Letter(URL(hook.url), body, headers)


def signature(key: bytes, content: bytes) -> str:
    return b64encode(hmac.digest(key, content, "sha256")).decode()
