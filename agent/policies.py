"""Keeps the operator's prices and policies out of general answers, which have no source."""

from agent.models import Emit
from agent.words import Censor, Words

ASKS_OF_POLICY = Words(
    """price, prices, pricing, cost, costs, fee, fees, charged, you charge, how much is,
    how much are, how much for, refund, refunds, refunded, refundable, money back, can i return,
    return it, return this, return my, return them, send it back,
    send this back, you take returns, you accept returns, exchange it, discount, discounts,
    coupon, voucher, warranty, guarantee, invoice, shipping, delivery, you ship, you deliver,
    my order, my account, subscription, cancel, cancellation, free trial, policy, policies,
    能退, 退吗, 可以退, 想退, 要退, 怎么退, 包退, 退货, 退款, 退钱, 退换, 退订, 退费, 退掉, 换货,
    能换, 价格, 价钱, 多少钱, 怎么卖, 售价, 收费, 费用, 免费, 运费, 邮费, 包邮, 优惠, 折扣, 打折,
    便宜, 退不退, 退么, 退嘛, 给退, 多钱, 几块, 报价, 贵吗, 贵不贵,
    保修, 质保, 售后, 发票, 发货, 订单, 政策, 赔偿, 会员, 不想要""".split(",")  # noqa: SIM905
)
_STATES_POLICY = Words(
    """our price, our prices, our pricing, our plan, our plans, our policy, our policies,
    our return, our returns, our store, our shop, we charge, we offer, we accept, we ship,
    we deliver, we guarantee, refund, refunds, refunded, money back, money-back, return policy,
    free shipping, warranty, 本店, 本公司, 我们的价格, 我们的政策, 我们支持, 我们提供, 我们收取,
    无理由, 退货, 退款, 退换, 包邮, 保修, 质保""".split(",")  # noqa: SIM905
)


class StatesPolicy(Exception):
    """The general answer was about to speak for the operator."""


class GeneralPage:
    def __init__(self, emit: Emit) -> None:
        self._emit = emit
        self._censor = Censor(_STATES_POLICY)

    def write(self, text: str, *, is_last: bool = False) -> None:
        text = self._censor.feed(text, is_last=is_last)
        if self._censor.has_masked:
            raise StatesPolicy
        self._emit(text)

    def cite(self, passage: int, quote: str = "") -> None:
        """It was given no passage."""
