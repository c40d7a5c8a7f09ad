"""What the client raises."""


class ClientError(Exception):
    """Its message is one line. Raised as it is by a client that is not open."""


class LoginInvalid(ClientError):
    """The credentials are wrong, or the login was ended. Only a new login helps."""


class Unreachable(ClientError):
    """No reply came, so a request may or may not have taken effect."""


class RequestRefused(ClientError):
    """The server said no. The client carries on."""

    def __init__(self, reason: str, *, is_temporary: bool = False) -> None:
        super().__init__(reason)
        self.is_temporary = is_temporary
        """A rate limit or a fault in the server: the same request may work later."""


class HandedOff(ClientError):
    """The bot will not answer: the question is stored, and is with the support team."""

    def __init__(self) -> None:
        super().__init__("That went to the support team, so the bot will not answer it.")
