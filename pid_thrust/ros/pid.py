"""The pid node: one loop on plain numbers."""

import sys
from collections.abc import Sequence
from math import inf

from std_msgs.msg import Float64, String

from pid_thrust.config.single_loop import SingleLoop
from pid_thrust.control.loops import SIGNALS
from pid_thrust.control.pid import PID, AnglePID
from pid_thrust.control.relay import Relay
from pid_thrust.geometry import clamp, wrap
from pid_thrust.ros.node import RELIABLE, BaseNode, run
from pid_thrust.ros.parameters import declare_options
from pid_thrust.signals import Answer, as_number


class PidNode(BaseNode):
    def __init__(self, argv: Sequence[str]) -> None:
        super().__init__("pid")
        loop = declare_options(self, argv, SingleLoop, self._adopt)
        self._pid = AnglePID() if loop.angle else PID()
        self._adopt(loop)
        if not (loop.kp or loop.ki or loop.kd):
            self.get_logger().warning("kp, ki and kd are all 0; set them, or nothing is controlled")
        self._target: float | None = None
        self._heard: float | None = None

        self._output = self.output(Float64, "output")
        self.listen(Float64, "measured", self._on_measured)
        self.listen(Float64, "target", self._on_target, RELIABLE)
        self._relay: Relay | None = None
        self._proposal = self.output(String, "autotune/proposal")
        self._terms = {name: self.output(Float64, f"terms/{name}") for name in SIGNALS[2:]}
        self.switch("autotune", self._on_autotune)
        self.every(0.05, self._on_timer)

    def stop(self) -> None:
        self._output.publish(Float64(data=0.0))

    def _adopt(self, loop: SingleLoop) -> None:
        self._loop, self.patience = loop, loop.timeout
        self._pid.configure(
            kp=loop.kp,
            ki=loop.ki,
            kd=loop.kd,
            output_limits=(loop.output_min, loop.output_max),
            integral_limit=loop.integral_limit,
            leak_time=loop.leak_time,
            derivative_filter=loop.derivative_filter,
            derivative_on=loop.derivative_on,
        )

    def _on_target(self, message: Float64) -> None:
        self._target = as_number("target", message.data)

    def _on_measured(self, message: Float64) -> None:
        if self._target is None:
            return
        now = self.now()
        dt = 0.0 if self._heard is None else now - self._heard
        if self._relay is None:
            ahead = self._loop.feed_forward
            output = self._pid.update(dt, message.data, self._target, feed_forward=ahead)
        else:
            output = self._experiment(
                self._relay, dt, self._target - as_number("measured", message.data)
            )
        self._heard = now
        self._output.publish(Float64(data=output))
        with self.side_job("publish its terms"):
            for name, publisher in self._terms.items():
                if publisher.get_subscription_count():
                    publisher.publish(Float64(data=getattr(self._pid.terms, name)))

    def _on_autotune(self, start: bool) -> Answer:
        loop, self._relay = self._loop, None
        if not start:
            return Answer(True, "stopped")
        if loop.relay_amplitude is None or self._heard is None:
            return Answer(False, "it needs relay_amplitude, a target and a measurement")
        self._relay = Relay(self._pid.output, loop.relay_amplitude, loop.relay_hysteresis)
        return Answer(True, "started")

    def _experiment(self, relay: Relay, dt: float, error: float) -> float:
        """The gains that it finds are only proposed."""
        loop, verdict = self._loop, ""
        error = wrap(error) if loop.angle else error
        output = clamp(relay.update(dt, error), *self._pid.settings.limits)
        if relay.proposal is not None:
            verdict = "\n".join(
                f"{key}: {value:.4g}" for key, value in relay.proposal.gains.items()
            )
        elif abs(error) > (loop.relay_max_error or inf):
            verdict = "# aborted at relay_max_error"
        elif relay.time > loop.relay_time:
            verdict = "# aborted: no steady swing within relay_time; raise relay_amplitude"
        if verdict:
            self._relay = None
            self.get_logger().info(f"autotune:\n{verdict}")
            self._proposal.publish(String(data=verdict))
        return output

    def _on_timer(self) -> None:
        if self._heard is not None and self.now() - self._heard > self._loop.timeout:
            self.warn("timeout", f"no measurement for {self._loop.timeout:g} s (`timeout`); sent 0")
            self._heard = self._relay = None
            self._pid.reset()
            self.stop()


def main() -> int:
    return run(PidNode)


if __name__ == "__main__":
    sys.exit(main())
