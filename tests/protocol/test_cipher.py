"""The login cipher against the vectors made by FshareIM's own clients."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from protocol import cipher

WEB_TOKEN = (
    "fiSkl5bF4i6mmCN2laC4niTYOoceIA2vn6r8pSTQschh1ikoqX28LlkH6xrfN7K0+aTAF4QbIA5WI9gspqEZCQ=="
)
WEB_PASSWORD = "J9PPyKmwpagFNLFyzwXppSfgyCZbT3wr65uEPjQ4g3o="
LONG_TOKEN = (
    "KPujFQKhH2WACLtoJPDi+IJJNfVcBs1tEJs0voGPbYqcOglBa/1OtUr+/GwQYjRb/t+o0q3ogM0+R08kv87QCg=="
)
TCP_TOKEN = (
    "4EEa0ecfQap/9kH9lBDyFm92HG2Ne/O431FZLEwq2Xz2W92TeIwTeCAnCULDKSoY75oLxFzd4GCn56b002nJaw=="
)
TCP_PASSWORD = "EZFYk3ZBj7fuV/amW3d/9/pC3PAIJL2imUdBmsgshSU="


def test_web_vector():
    credential, secret = bytes(range(24)), "0123456789abcdef"
    assert cipher.make_token(credential, secret) == WEB_TOKEN
    assert cipher.make_password(WEB_TOKEN, bytes.fromhex("6894f900")) == WEB_PASSWORD
    assert cipher.read_password(WEB_PASSWORD, secret) == credential


def test_web_vector_with_a_long_secret_and_zero_fill():
    credential, secret = cipher.read_token(LONG_TOKEN)
    assert (credential, secret) == (b"hello", "7f3c9a1e-52b8-4d06-9e41-c0ffee123456")
    assert cipher.read_password("SGL4Wk4B5TZqym3TbSP26g==", secret) == b"hello\0\0\0"


def test_android_vector():
    hour, secret = bytes.fromhex("58340100"), "0123456789abcdef-demo"
    assert cipher.make_token(b"demo-credential", secret, hour) == TCP_TOKEN
    assert cipher.make_password(TCP_TOKEN, hour) == TCP_PASSWORD
    assert cipher.read_password(TCP_PASSWORD, secret) == b"demo-credential"


@given(st.text())
def test_any_other_text_is_a_value_error(text):
    with pytest.raises(ValueError):
        cipher.read_token(text)
