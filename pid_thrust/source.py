"""One source's way of giving orders, and of learning what became of them."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace

from pid_thrust.builder import ModelBuilder
from pid_thrust.commander.commander import Commander
from pid_thrust.geometry import Triple
from pid_thrust.goals import Order
from pid_thrust.guidance.guidance import Guidance
from pid_thrust.monitors.subject import SubjectTracker
from pid_thrust.orders import Drafts, Orders
from pid_thrust.signals import Answer, Array, Outcome, Progress


class Source(Orders[Answer]):
    """An order that is sound, but that the mode or a higher source rules out, returns a refusal.
    Then, as after a bad value, nothing has changed."""

    def __init__(
        self,
        name: str,
        commander: Commander,
        commanding: Callable[[], AbstractContextManager[Commander]],
        builder: ModelBuilder,
        tracker: SubjectTracker,
        guidance: Guidance,
    ) -> None:
        super().__init__(builder, tracker, guidance)
        self._name, self._commander, self._commanding = name, commander, commanding
        self.drafts = Drafts(builder, tracker, guidance)

    def give(self, order: Order) -> Answer:
        with self._commanding() as commander:
            answer = commander.give(self._name, order)
        if answer.accepted and order.place and order.caveat:
            reason = "; ".join(filter(None, (order.caveat, answer.reason)))
            return replace(answer, reason=reason, infeasible=order.place.infeasible)
        return answer

    def release(self) -> None:
        """Stop sending sticks, twists or wrenches on purpose. The vehicle holds."""
        with self._commanding() as commander:
            commander.release(self._name)

    def cancel(self, id: int) -> Answer:
        """End an active order, and hold in its place."""
        with self._commanding() as commander:
            return commander.cancel(id)

    def outcome(self, id: int) -> Outcome:
        """What has become of the order whose answer had this id."""
        return self._commander.outcome(id)

    @property
    def progress(self) -> Progress:
        return self._commander.progress(self._guidance.aim)

    @property
    def goal(self) -> tuple[Triple | None, Array | None]:
        """Where the vehicle should be now, and the points of any path or trajectory."""
        goal = self._guidance.goal
        return goal.position and goal.position[:], getattr(goal.place, "points", None)
