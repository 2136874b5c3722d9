"""A MuJoCo model, and its state."""

import mujoco

from pid_thrust.errors import Diverged


class World:
    def __init__(self, bodies: str, more: str = "") -> None:
        self.model = mujoco.MjModel.from_xml_string(
            '<mujoco><compiler angle="radian"/>'
            '<option timestep="0.002" integrator="implicitfast"/>'
            f"<worldbody>{bodies}</worldbody>{more}</mujoco>"
        )
        self.data = mujoco.MjData(self.model)
        self.refresh()

    @property
    def time(self) -> float:
        return float(self.data.time)

    def refresh(self) -> None:
        mujoco.mj_forward(self.model, self.data)

    def run(self, dt: float) -> None:
        """Raises Diverged if it diverges, which MuJoCo itself answers by starting again."""
        mujoco.mj_step(self.model, self.data, round(dt / self.model.opt.timestep))
        if self.data.warning[mujoco.mjtWarning.mjWARN_BADQACC].number:
            raise Diverged("the simulation diverged; lower the gains")
        self.refresh()


mujoco.set_mju_user_warning(lambda _: None)  # It would write a log file into the user's folder.
