"""The login cipher: the token a server issues and the CONNECT password made from it.

The token's key is public, so the cipher hides nothing. Both values are bearer secrets.
"""

from base64 import b64decode, b64encode

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.padding import PKCS7

_TOKEN_KEY = bytes.fromhex("001122334455667778797a7b7c7d7e7f")
_NO_PREFIX = bytes(4)


def make_token(credential: bytes, secret: str, prefix: bytes = _NO_PREFIX) -> str:
    return _seal(prefix + b64encode(credential) + f"|{secret}|x".encode(), _TOKEN_KEY)


def read_token(token: str) -> tuple[bytes, str]:
    """Return the credential and the secret, or raise ValueError."""
    credential, secret, _ = _unseal(token, _TOKEN_KEY).decode().split("|", 2)
    return b64decode(credential), secret


def make_password(token: str, prefix: bytes = _NO_PREFIX) -> str:
    credential, secret = read_token(token)
    return _seal(prefix + credential, secret[:16].encode())


def read_password(password: str, secret: str) -> bytes:
    """Return the credential, or raise ValueError."""
    return _unseal(password, secret[:16].encode())


def _cipher(key: bytes) -> Cipher[modes.CBC]:
    return Cipher(algorithms.AES(key), modes.CBC(key))


def _seal(plain: bytes, key: bytes) -> str:
    padder, encryptor = PKCS7(128).padder(), _cipher(key).encryptor()
    padded = padder.update(plain) + padder.finalize()
    return b64encode(encryptor.update(padded) + encryptor.finalize()).decode()


def _unseal(sealed: str, key: bytes) -> bytes:
    unpadder, decryptor = PKCS7(128).unpadder(), _cipher(key).decryptor()
    padded = decryptor.update(b64decode(sealed)) + decryptor.finalize()
    # The prefix is meant to be a time, but the web clients send a constant.
    return (unpadder.update(padded) + unpadder.finalize())[len(_NO_PREFIX) :]
