"""The orders that stand now."""

from math import inf

from pid_thrust.goals import STICKS, STREAMS, TWIST, WRENCH, Order, StandingOrder
from pid_thrust.signals import NO_WRENCH
from pid_thrust.wrenches import Goals


class StandingOrders:
    """A goal stands until replaced. A stream (twists, wrenches or sticks) must keep coming."""

    def __init__(self) -> None:
        self.order, self.wrenches = StandingOrder.hold(brake=False), Goals()
        self.stream, self.expiry, self.sticks = "", inf, NO_WRENCH

    def drop(self, brake: bool = True) -> None:
        self.order = StandingOrder.hold(brake)

    def begin(self, kind: str, expiry: float) -> None:
        """An order of this kind has been accepted: any other kind of stream ends."""
        if kind != self.stream:
            self.end_stream()
            if kind == STICKS:
                self.drop()
        if kind in STREAMS:
            self.stream, self.expiry = kind, expiry

    def take(self, order: Order) -> None:
        place, facing = self.order
        self.order = StandingOrder(order.place or place, order.facing or facing)
        self.sticks = order.sticks
        if order.wrench is not None:
            self.wrenches.put(*order.wrench, self.expiry)

    def end_stream(self) -> None:
        if self.stream == WRENCH:
            self.wrenches.clear()
        elif self.stream == TWIST:
            self.drop()
        self.stream, self.expiry, self.sticks = "", inf, NO_WRENCH
