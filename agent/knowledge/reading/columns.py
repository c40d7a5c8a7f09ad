"""What a column's heading, or a JSON key, says that it holds."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

_HEADINGS = {
    "question": """q question questions faq faqs standardquestion mainquestion customerquestion
        userquestion faqquestion questiontext frequentlyaskedquestion frequentlyaskedquestions query
        问 问题 标准问 标准问题 标准问法 常见问题 提问 问句 主问题 用户问题 客户问题 问题标题
        问题描述 问题内容 问题名称 知识标题 問 問題 標準問 標準問題 常見問題 提問""",
    "answer": """a ans answer answers reply response standardanswer faqanswer answertext
        答 答案 回答 回复 答复 解答 标准答案 标准回答 标准回复 参考答案 答案内容 回答内容 回复内容
        问题答案 问题回答 问题解答 客服回复 机器人回答 回复话术 默认答案 回覆 答覆 標準答案""",
    "similar": """similar similars similarquestion similarquestions alternative alternatives
        alternativequestion alternativequestions alternatequestion alternatequestions
        alternativephrasing alternativephrasings similarphrasing similarphrasings variant variants
        variation variations paraphrase paraphrases phrasings otherphrasings synonyms utterances
        相似问 相似问题 相似问法 相似问句 类似问题 扩展问 扩展问题 扩展问法 其他问法 同义问 同义问法
        相似問 相似問題 相似問法 擴展問""",
    "id": "id faqid questionid 问题id 知识id",
    "title": "title 标题 標題",
    "text": "text content body 内容 正文 內容",
    "page": "page",
    "url": "url",
    "links": "links",
}
_ROLES = {heading: role for role, headings in _HEADINGS.items() for heading in headings.split()}
_REMARK = re.compile(r"(?<=.)[(\[【][^()\[\]【】]*[)\]】]")
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_SCRIPT_RUNS = re.compile(r"[a-z]+|[^a-z]+")
_PHRASING_SEPARATORS = re.compile(r"[\n|｜;；]|##|&&")
_LONGEST_HEADING = 100

GUARDED = re.compile(r"'*(?:[=+\-@\t\r\n]|(?:\d{12,}|0\d+)\Z)")
"""Starts a CSV cell that a spreadsheet would run or mangle, and that an export puts a ' before."""


def role_of(heading: str) -> str:
    """Empty if it is none that Feida knows."""
    return _role_of(heading) if len(heading) <= _LONGEST_HEADING else ""


@lru_cache(maxsize=1024)
def _role_of(heading: str) -> str:
    plain = unicodedata.normalize("NFKC", heading).lower()
    if re.fullmatch(r"\W*[qa]\d+\W*", plain):  # A quarter, or a paper size.
        return ""
    letters = _NOT_LETTERS.sub("", _REMARK.sub("", plain))
    # A heading may be given in both languages: "问题 Question".
    roles = {_ROLES.get(run, "") for run in _SCRIPT_RUNS.findall(letters)}
    return _ROLES.get(letters) or (roles.pop() if len(roles) == 1 else "")


def is_faq_header(headings: Iterable[str]) -> bool:
    return {"question", "answer"} <= set(map(role_of, headings))


def is_passage_header(headings: Iterable[str]) -> bool:
    roles = set(map(role_of, headings))
    return roles - {"url", "links"} in ({"title", "text"}, {"id", "text"}, {"id", "title", "text"})


def is_export_header(headings: Iterable[str]) -> bool:
    return {"id", "question", "answer", "text"} <= set(headings)


def split_phrasings(cell: str) -> list[str]:
    parts = (" ".join(part.split()) for part in _PHRASING_SEPARATORS.split(cell))
    return [part.removeprefix("- ") for part in parts if part]
