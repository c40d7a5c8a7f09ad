"""Makes small files of each format, and reads them without a child process."""

import csv
import io
import json
import zipfile

from agent.knowledge.reading import formats
from agent.knowledge.reading.wire import Job


def read_with_notes(name, content, **options):
    data = content if isinstance(content, bytes) else content.encode()
    return formats.read(Job(name, 60, data=data, **options))


def read(name, content, **options):
    return read_with_notes(name, content, **options)[0]


def delimited(rows, separator=","):
    csv.writer(file := io.StringIO(), delimiter=separator).writerows(rows)
    return file.getvalue()


def markdown(rows):
    return "\n".join(f"|{'|'.join(row)}|" for row in [rows[0], "-" * len(rows[0]), *rows[1:]])


def html(rows):
    return "<table>" + "".join("<tr><td>" + "<td>".join(row) for row in rows) + "</table>"


def records(rows):
    return json.dumps({"data": [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]})


def xlsx(rows, change=lambda sheet: None):
    import openpyxl

    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(file := io.BytesIO())
    return file.getvalue()


def docx(rows, before=""):
    def cell(text):
        merge = {"^": "<w:vMerge/>"}.get(text, '<w:vMerge w:val="restart"/>')
        return f"<w:tc><w:tcPr>{merge}</w:tcPr><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:tc>"

    table = "".join(f"<w:tr>{''.join(map(cell, row))}</w:tr>" for row in rows)
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    body = f"<w:body>{before}<w:tbl>{table}</w:tbl></w:body>"
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", f'<w:document xmlns:w="{space}">{body}</w:document>')
    return file.getvalue()


PICTURE = "q 595 0 0 842 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q "


def text_at(x, y, text, size=10):
    font, code = ("Latin", "ascii") if text.isascii() else ("Han", "utf-16-be")
    return f"BT /{font} {size} Tf {x} {y} Td <{text.encode(code).hex()}> Tj ET "


def table_at(top, rows, ruled=True):
    return "".join(
        (text_at(x + 4, y + 6, cell) if cell else "") + f"{x} {y} 160 20 re S " * ruled
        for y, row in zip(range(top, 0, -20), rows, strict=False)
        for x, cell in zip(range(60, 600, 160), row, strict=False)
    )


def pdf(*pages, trailer=""):
    fonts = (
        "/Latin<</Type/Font/Subtype/Type1/BaseFont/Courier>>"
        "/Han<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H"
        "/DescendantFonts[<</Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light"
        "/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>>>]>>"
    )
    kids = " ".join(f"{3 + 2 * at} 0 R" for at in range(len(pages)))
    parts = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
    for page in pages:
        parts += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents {len(parts) + 2} 0 R"
            f"/Resources<</Font<<{fonts}>>>>>>",
            f"<</Length {len(page)}>>\nstream\n{page}\nendstream",
        ]
    body = "".join(f"{at} 0 obj\n{part}\nendobj\n" for at, part in enumerate(parts, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF".encode()
