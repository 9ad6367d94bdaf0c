"""Lets a language model reword an answer, and keeps the rewording only if it says the same."""

from bot.freestyle.endpoint import Freestyle

__all__ = ["Freestyle"]
