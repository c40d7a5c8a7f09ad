"""Which kind a file is, and so which module reads it. Nothing here imports a parser."""

from pathlib import PurePath

_OFFICE = "application/vnd.openxmlformats-officedocument"
# Each key is a module of `parsers`.
_KINDS = {
    "markdown": ".md .markdown text/markdown text/x-markdown",
    "text": ".txt",
    "html": ".html .htm .xhtml text/html application/xhtml+xml",
    "pdf": ".pdf application/pdf",
    "word": f".docx {_OFFICE}.wordprocessingml.document",
    "workbook": f".xlsx .xlsm .xls {_OFFICE}.spreadsheetml.sheet application/vnd.ms-excel",
    "delimited": ".csv .tsv text/csv text/tab-separated-values",
    "json": ".json .jsonl .ndjson application/json application/jsonl application/x-ndjson",
}
_KIND_OF = {label: kind for kind, labels in _KINDS.items() for label in labels.split()}
SUFFIXES = [label for label in _KIND_OF if label.startswith(".")]


def kind_of(name: PurePath | str, content_type: str = "") -> str | None:
    media_type = content_type.partition(";")[0].strip().lower()
    # Servers call many formats plain text, so a suffix says more than that type does.
    plain = "text" if media_type == "text/plain" else None
    return _KIND_OF.get(media_type) or _KIND_OF.get(PurePath(name).suffix.lower(), plain)


def is_readable(name: PurePath | str, content_type: str = "") -> bool:
    is_office_lock = PurePath(name).name.startswith("~$")
    return kind_of(name, content_type) is not None and not is_office_lock
