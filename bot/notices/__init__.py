"""Says the shop's notices."""

from bot.notices.route import NoticeRoute

__all__ = ["NoticeRoute"]
