"""What customers type about hand-off. In doubt, a text is an ordinary message."""

import re
from unicodedata import normalize

from protocol.hand_off import MAX_COMMENT_LENGTH

_MAX_LENGTH = 300
_SIMPLIFIED = str.maketrans(
    "轉專員務線請幫給繫聯絡換個們機將與話說對沒別麼嗎還為隊結續時間點電幾費麻煩煩謝趕緊諮詢裡",
    "转专员务线请帮给系联络换个们机将与话说对没别么吗还为队结续时间点电几费麻烦烦谢赶紧咨询里",
)
_HINT = re.compile(
    "人工|真人|活人|客服|专员|工作人员|human|person|people|agent|operator|rep|one|body|staff"
    "|support|service|assistant"
)
_CLAUSE_END = re.compile(r"[,.!?;:。、~…\n]+")

_WHO_ZH = "(?:人工(?:客服|服务|坐席|座席)?|真人(?:客服)?|活人|客服(?:人员|专员)?|专员|工作人员)"
_HUMAN_ZH = "(?:人工(?:客服|服务|坐席|座席)?|真人(?:客服)?|活人)"
_YOURS_ZH = "(?:一下|下|到|给|成)?(?:你们的?)?(?:一?[个位名])?"
_END_ZH = (
    "(?:一下|在吗|在哪里?|在不在|处理|解决|回[复答]我?|帮[忙我助]|对话|介入|出?来"
    "|谢谢|好吗|行吗|可以吗|[吧啊呀呢吗么啦哈嘛])*"
)
_ASKS_ZH = re.compile(
    # "转人工" says it anywhere. The rest must end a clause: 人工 and 真人 begin many other words.
    "(?:转(?:接|到|给|一下|下|个)?|联系)人工(?![智费作号]|成本)"
    "|(?:转接?|找|叫|换|接[通入]?|联系|联络|呼叫|召唤|请求|咨询|(?:^|[我想就只还])需?要|来)"
    f"{_YOURS_ZH}{_HUMAN_ZH}{_END_ZH}$"
    f"|(?:转接?|呼叫|我要找?|我想找|[帮给]我(?:找|叫|接|联系)|我[要想]联系|^找|^叫|^联系)"
    f"{_YOURS_ZH}{_WHO_ZH}{_END_ZH}$"
    f"|(?:[和跟与]{_YOURS_ZH}{_HUMAN_ZH}|[想要][和跟与]{_YOURS_ZH}客服)"
    f"(?:说|聊|谈|沟通|对话|交流)[话聊谈天]?{_END_ZH}$"
    f"|^(?:请问|请|麻烦|你好|您好)?(?:有没有|有|让)?(?:{_HUMAN_ZH})+{_END_ZH}$"
)
_NOT_BEFORE_ZH = re.compile(
    "(?:(?<![要用需])不[要用想必需]|(?<![能可])不|别|[无没][需必]|取消|退出|结束)(?:要|再|[给帮]我)*$"
)
_ABOUT_ZH = re.compile("什么意思|是什么|几点|什么时[间候]|收费")

_HUMAN_EN = (
    "(?:(?:real|live|actual|human) (?:human|person|people|agent|operator|support|representative)"
    "|human(?: being)?|operator|representative)"
)
_PERSON_EN = f"(?:{_HUMAN_EN}|person|agent|rep|some(?:one|body)(?: real)?|(?<=an )assistant)"
_WHO_EN = (
    f"(?:{_PERSON_EN}|(?:member of )?staff(?: member)?"
    "|(?:customer )?(?:support|service|care)(?: (?:agent|team|rep|representative|staff))?)"
)
_A = "(?:(?:an?|the|your|some) )?"
# Each of these is read as "an".
_ARTICLE_EN = re.compile(r"\b(?:(?:an? )?(?:(?:god)?damn(?:ed)?|bloody|fucking|freaking)|a) ")
_END_EN = "(?: (?:please|pls|plz|now|right now|asap|instead|here|there|available|thanks))*"
_ASKS_EN = re.compile(
    r"\b(?:(?:(?:talk|speak|chatt?)(?:ing)? (?:to|with)"
    "|(?:connect|transfer|put|pass|hand|switch|escalate|direct)(?: me| this)?(?: through| over)?"
    f" (?:to|with)(?: me)?) {_A}{_WHO_EN}"
    # "How do I contact customer service?" asks for a phone number or an address.
    f"|(?:contact(?:ing)?|get in touch with) {_A}{_PERSON_EN})"
    f"(?:{_END_EN}$|(?= (?:about|regarding|who|because|not|and|to|please|from your|on your"
    r"|how|can|could)\b))"
    rf"|\b(?:want|need|get|give me|get me|like|prefer|reach|is there) {_A}"
    f"(?:{_HUMAN_EN}|agent|person)(?: to (?:help|talk to|speak to)(?: me)?)?{_END_EN}$"
    f"|^(?:please |just )?{_A}(?:{_HUMAN_EN}|agent|customer service){_END_EN}$"
)
_NOT_BEFORE_EN = re.compile(
    r"\b(?:don'?t|not|never|no|without|rather than|instead of)"
    r"(?: (?:really|want|wanna|need|wish|like|you|me|to|be))* $"
    r"|\b(?:what time|what hours|number to)\b|^when\b|^do(?:es)? (?:i|we|it) $"
)
_ASKING_WORDS = re.compile(
    r"\b(?:i|i'd|i'm|me|you|an|to|do|can|could|would|want|wanna|need|like|let|help|how|just|please"
    r"|hi|hello|thanks)\b|[我你您要想请帮给能不可以的吗吧啊呀好谢]|麻烦|赶紧|快点|怎么|如何"
)

_CANCELS = re.compile(
    "(?:我?[要想])?(?:(?:取消|退出|结束)(?:排队|等待|留言|转?人工(?:客服|服务)?)?|不排队?了|不等了"
    "|不用了|算了|不[要用需]要?转?人工(?:客服)?了?|(?:返回|回到|转|继续问)机器人)(?:吧|谢谢)*"
    "|(?:please)?(?:cancel|nevermind|forgetit|nothanks|(?:leave|exit|cancel)(?:the)?queue"
    "|stopwaiting|(?:go)?backto(?:the)?bot)(?:please|thanks)?"
)
_RATING = re.compile(
    r"([1-5])(?:\s*(?:分(?![钟期之])|颗?星(?!期)|stars?\b|/5\b)[\s,.:!。]*|[.!。]*$|[,:]\s*(?!\d))"
)
_CONTACT = re.compile(
    r"(?<![\w.+-])[\w.+-]{1,64}@[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63}){1,3}"
    # A bare run of digits may be an order number, so a phone number needs its shape or its name.
    r"|(?<![\w+-])(?:1[3-9]\d[ -]?\d{4}[ -]?\d{4}|\+\d[\d ()-]{6,18}\d|0\d{2,3}-\d{7,8}"
    r"|\(?\d{3}\)?[ -]\d{3}-\d{4})(?![\w-])"
    r"|(?:电话|手机号?|\b(?:phone|tel|call me(?: on| at)?|qq|whatsapp))(?: number)?(?: is|是)?"
    r"[ :]{0,3}\d[\d -]{4,18}\d"
    r"|(?:微信号?|\b(?:vx|wx|wechat(?: id)?)(?: is |:)) ?[是:]? ?[a-z][\w-]{5,19}",
    re.ASCII | re.IGNORECASE,
)


def asks_for_person(text: str) -> bool:
    if len(text) > _MAX_LENGTH or not _HINT.search((text := _plain(text)).replace(" ", "")):
        return False
    clauses = _clauses(text)
    # Before a question, "客服" only addresses whoever is there.
    return clauses == ["客服"] or any(_around_request(each) is not None for each in clauses)


def says_why(request: str) -> bool:
    """Whether a request for a person also says something that the person should read."""
    clauses = _clauses(_plain(request))
    rest = " ".join(each if (own := _around_request(each)) is None else own for each in clauses)
    rest = _ASKING_WORDS.sub(" ", rest)
    return 2 * len(re.findall("[a-z0-9']+", rest)) + len(re.sub("[ -~]", "", rest)) >= 4


def _clauses(text: str) -> list[str]:
    clauses = (" ".join(re.findall(r"[\w']+", each)) for each in _CLAUSE_END.split(text))
    return [_ARTICLE_EN.sub("an ", each) for each in clauses if each]


def _around_request(clause: str) -> str | None:
    """The rest of the clause, or None if it holds no request."""
    joined = "" if _ABOUT_ZH.search(clause) else clause.replace(" ", "")
    for text, asks, denies in (
        (joined, _ASKS_ZH, _NOT_BEFORE_ZH),
        (clause, _ASKS_EN, _NOT_BEFORE_EN),
    ):
        if (found := asks.search(text)) and not denies.search(text[: found.start()]):
            return asks.sub(" ", text)
    return None


def cancels(text: str) -> bool:
    """Only if it says nothing else: "取消订单" is about an order."""
    return len(text) <= _MAX_LENGTH and bool(_CANCELS.fullmatch(re.sub(r"\W", "", _plain(text))))


def rating_in(text: str) -> tuple[int, str] | None:
    """A digit from 1 to 5, alone or before a comment. "3 days ago" is none."""
    if len(text := text.strip()) > MAX_COMMENT_LENGTH:
        return None
    # Character for character, so that the comment stays as it was typed.
    start = "".join(normalize("NFKC", each)[0] for each in text[:20]).lower()
    found = _RATING.match(start)
    return (int(found[1]), text[found.end() :].strip()) if found else None


def contact_in(text: str) -> str:
    """The first e-mail address, phone number or WeChat id."""
    found = _CONTACT.search(normalize("NFKC", text[:5000]))
    return found[0] if found else ""


def _plain(text: str) -> str:
    return normalize("NFKC", text).lower().translate(_SIMPLIFIED).replace("’", "'")
