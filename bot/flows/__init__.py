"""The flows' place in a turn: what starts one, the ready flows, and conversation tests."""

from bot.flows.route import FlowRoute

__all__ = ["FlowRoute"]
