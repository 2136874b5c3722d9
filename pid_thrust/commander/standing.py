"""The orders that stand now. None ends but through here, and so none ends without an outcome."""

from collections.abc import Set
from math import inf

from pid_thrust.commander.arrival import Arrival
from pid_thrust.commander.ledger import Ledger
from pid_thrust.goals import (
    FACING,
    GOAL_PARTS,
    PLACE,
    STICKS,
    STREAMS,
    TWIST,
    WRENCH,
    Hold,
    Land,
    Order,
    StandingOrder,
)
from pid_thrust.signals import ABORTED, CANCELLED, NO_WRENCH, REPLACED, Outcome
from pid_thrust.wrenches import Goals


class StandingOrders:
    """A goal stands until replaced. A stream (twists, wrenches or sticks) must keep coming."""

    def __init__(self) -> None:
        self.order, self.wrenches, self.ledger = StandingOrder.hold(brake=False), Goals(), Ledger()
        self.stream, self.expiry, self.sticks = "", inf, NO_WRENCH
        self.dropped = False
        """Whether the hold that stands is in place of the latest order."""
        self.given_up = False
        """Whether the latest order was aborted as hopeless, though it still stands."""
        self.reached: Set[str] = GOAL_PARTS
        """The parts of `order` that have been reached since they were given."""
        self._streaming, self._ordered = set[str](), False

    @property
    def landing(self) -> bool:
        return isinstance(self.order.place, Land)

    def make_way(self, order: Order) -> None:
        """End what cannot stand beside an order that has been accepted."""
        replaced = Outcome(REPLACED, f"order {self.ledger.latest + 1} took its place")
        if order.parts and order.kind != self.stream:
            self.end_stream(replaced)
        # Centred sticks call no landing off, and the next landing goes on from this one.
        idle = isinstance(order.place, Land) or (order.kind == STICKS and not any(order.sticks))
        if not idle if self.landing else order.kind == STICKS != self.stream:
            self.drop(replaced)
        self.ledger.close_any(order.parts | order.goal_parts, replaced)

    def stream_until(self, kind: str, expiry: float) -> None:
        self.stream, self.expiry = kind, expiry

    def take(self, order: Order) -> int:
        """Returns its id."""
        self.order = StandingOrder(
            order.place or self.order.place, order.facing or self.order.facing
        )
        self.reached -= order.goal_parts
        if order.goal_parts:
            self.dropped, self.given_up, self._ordered = False, False, True
        if order.kind not in STREAMS:
            id = self.ledger.open(order.parts, inf, order.caveat)
            self.ledger.arrive(frozenset())  # A choice of mode alone has nowhere to go.
            return id
        self.sticks = order.sticks
        if order.wrench is not None:
            self.wrenches.put(*order.wrench, self.expiry)
        self._streaming |= order.parts
        return self.ledger.open(order.parts, self.expiry)

    @property
    def unsettled(self) -> bool:
        """Whether anything is still to be reached."""
        return not self.stream and (bool(self.ledger.active) or self.reached != GOAL_PARTS)

    def conclude(self, arrival: Arrival) -> None:
        self.arrive(arrival.reached)
        if arrival.hopeless and self.ledger.active:
            self.given_up = True
            self.ledger.close_all(Outcome(ABORTED, arrival.hopeless))

    def stay_put(self) -> None:
        """Odometry has been reset, so the numbers of a goal that was reached name another place."""
        place, facing = self.order
        fixed = [PLACE] * place.fixed + [FACING] * facing.fixed
        if parts := self.reached & {*fixed}:
            self.drop(Outcome(ABORTED, "odometry was reset"), parts=parts)

    def abort(self, reason: str) -> None:
        self.ledger.close_all(outcome := Outcome(ABORTED, reason))
        self.drop(outcome)

    def arrive(self, parts: Set[str]) -> None:
        self.reached |= parts
        self.ledger.arrive(parts)

    def drop(self, outcome: Outcome, brake: bool = True, parts: Set[str] = GOAL_PARTS) -> None:
        """Hold instead."""
        self.ledger.close_any(parts, outcome)
        self.dropped = self._ordered
        self.order = StandingOrder(
            Hold(brake) if PLACE in parts else self.order.place,
            Hold(brake) if FACING in parts else self.order.facing,
        )

    def cancel(self, id: int) -> None:
        outcome, parts = Outcome(CANCELLED, "it was cancelled"), self.ledger.active[id].parts
        self.ledger.close(id, outcome)
        if not parts & self._streaming:
            self.drop(outcome, parts=parts)
        elif self.stream == WRENCH and self.ledger.active:
            self.wrenches.remove(min(parts).removeprefix(f"{WRENCH}/"))
        else:
            self.end_stream(outcome)

    def end_stream(self, outcome: Outcome) -> None:
        self.ledger.close_any(self._streaming, outcome)
        self.wrenches.clear()
        if self.stream in (TWIST, WRENCH):
            self.drop(outcome)
        self.stream, self.expiry, self.sticks, self._streaming = "", inf, NO_WRENCH, set()
