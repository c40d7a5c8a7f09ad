"""A page for a model to write on."""


class Sheet:
    def __init__(self) -> None:
        self.text = ""
        self.cited: list[tuple[int, str]] = []

    def write(self, text: str) -> None:
        self.text += text

    def cite(self, passage: int, quote: str = "") -> None:
        self.cited.append((passage, quote))
