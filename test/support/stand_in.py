"""A stand-in for PX4, ArduCopter and ArduSub, on the plant. It keeps to their documented rules.

Its frames, mixers and constants are written apart from the package's.
"""

import os
import socket
import tty
from contextlib import suppress

import numpy as np
from pymavlink.dialects.v20 import ardupilotmega as mav
from scipy.spatial.transform import Rotation

from pid_thrust import Plant
from support.vehicles import limits, matrix

NED = np.array([[0, 1, 0], [1, 0, 0], [0, 0, -1.0]])
FRD = np.diag([1, -1, -1.0])
MODES = {"px4": (3 << 16, 6 << 16), "arducopter": (5, 4), "ardusub": (0, 19)}
"""The pilot's, and the one that obeys a companion."""
# Roll, pitch, yaw, throttle, forward and lateral, from ArduPilot's AP_Motors6DOF.cpp.
LEVEL = [[0, 0, 1, 0, -1, 1], [0, 0, -1, 0, -1, -1], [0, 0, -1, 0, 1, 1], [0, 0, 1, 0, 1, -1]]
MIXERS = {
    6: [*LEVEL, [1, 0, 0, -1, 0, 0], [-1, 0, 0, -1, 0, 0]],
    8: [*LEVEL, *([roll, pitch, 0, -1, 0, 0] for pitch in (-1, 1) for roll in (1, -1))],
}
STICK = {"MIN": 1100, "MAX": 1900, "TRIM": 1500, "REVERSED": 0}
PARAMETERS = {
    "px4": {"COM_OF_LOSS_T": 1.0, "MPC_THR_HOVER": 0.6},
    "arducopter": {"GUID_OPTIONS": 8, "MOT_THST_HOVER": 0.6},
    "ardusub": {"SYSID_MYGCS": 255, "FS_PILOT_INPUT": 2, "FRAME_CONFIG": 2}
    | {f"SERVO{n}_FUNCTION": 32 + n for n in range(1, 9)}
    | {f"RC{n}_{key}": x for n in range(1, 7) for key, x in STICK.items()},
}  # fmt: skip


class Udp:
    def __init__(self):
        with socket.socket(type=socket.SOCK_DGRAM) as probe:
            probe.bind(("127.0.0.1", 0))
            self.bridge = probe.getsockname()
        self.connection = f"udpin:127.0.0.1:{self.bridge[1]}"
        self.socket = socket.socket(type=socket.SOCK_DGRAM)
        self.socket.bind(("127.0.0.1", 0))
        self.socket.setblocking(False)
        self.close = self.socket.close

    def write(self, data):
        self.socket.sendto(data, self.bridge)

    def read(self):
        return self.socket.recv(4096)


class Pty:
    def __init__(self):
        self.ours, self.theirs = os.openpty()
        tty.setraw(self.theirs)
        os.set_blocking(self.ours, False)
        self.connection = f"{os.ttyname(self.theirs)},921600"

    def write(self, data):
        os.write(self.ours, data)

    def read(self):
        return os.read(self.ours, 4096)

    def close(self):
        os.close(self.ours)
        os.close(self.theirs)


class Tcp:
    def __init__(self):
        self.server, self.client = socket.create_server(("127.0.0.1", 0)), None
        self.server.setblocking(False)
        self.connection = f"tcp:127.0.0.1:{self.server.getsockname()[1]}"

    def write(self, data):
        if self.client:
            self.client.send(data)

    def read(self):
        if self.client is None:
            self.client = self.server.accept()[0]
            self.client.setblocking(False)
            self.client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if not (data := self.client.recv(4096)):
            self.hang_up()
        return data

    def hang_up(self):
        if self.client:
            self.client.close()
        self.client = None

    def close(self):
        self.hang_up()
        self.server.close()


class StandIn:
    """`hover` is the throttle that truly holds it up. Until it obeys, a pilot holds it still."""

    def __init__(self, kind, vehicle, wire, hover=0.6, system=1, located=True, **parameters):
        self.kind, self.vehicle, self.wire, self.hover = kind, vehicle, wire, hover
        self.plant, self.located, self.cut = Plant(vehicle), located, False
        self.parameters = PARAMETERS[kind] | parameters
        self.mav = mav.MAVLink(self, system, 1)
        self.mav.robust_parsing = True
        self.t, self.heard, self.failsafes, self.airborne = 0.0, [], 0, True
        self.reboot()

    def reboot(self):
        self.booted, self.armed, self.mode, self.lost = self.t, False, MODES[self.kind][0], False
        self.periods, self.sent = {mav.MAVLINK_MSG_ID_HEARTBEAT: 1.0}, {}
        self.setpoint, self.commanded, self.streaming_since = None, -np.inf, np.inf
        self.channels, self.forces = np.full(18, 1500.0), np.zeros(len(self.vehicle.thrusters))

    @property
    def obeys(self):
        return self.mode == MODES[self.kind][1]

    def write(self, data):
        if not self.cut:
            with suppress(OSError):
                self.wire.write(data)

    def got(self, kind, since=0.0):
        return [m for t, m in self.heard if m.get_type() == kind and t >= since]

    def step(self, dt):
        with suppress(OSError):
            while data := self.wire.read():
                assert self.cut or self.mav.buf_len() or data[0] == 0xFD, "not MAVLink 2"
                for message in [] if self.cut else self.mav.parse_buffer(data) or []:
                    self.heard.append((self.t, message))
                    self._take(message)
        self.t += dt
        moves = self._swim() if self.kind == "ardusub" else self._fly()
        if moves:
            self.plant.command(self.forces)
            self.plant.step(dt)
        for number, period in self.periods.items():
            if self.t - self.sent.get(number, -np.inf) > period - 1e-6:
                self.sent[number] = self.t
                self._send(mav.mavlink_map[number].msgname)

    def _take(self, m):
        kind = m.get_type()
        if getattr(m, "target_system", self.mav.srcSystem) != self.mav.srcSystem:
            return
        if kind == "PARAM_REQUEST_READ" and m.param_id in self.parameters:
            self.mav.param_value_send(m.param_id.encode(), self.parameters[m.param_id], 9, 999, 0)
        elif kind == "COMMAND_LONG":
            self.mav.command_ack_send(m.command, 0 if self._obey(m) else 1)
        elif kind == "SET_ATTITUDE_TARGET" and m.type_mask == 128:
            if self.t - self.commanded > 0.5:
                self.streaming_since = self.t
            self.commanded = self.t
            self.setpoint = (
                np.array([m.body_roll_rate, m.body_pitch_rate, m.body_yaw_rate]),
                m.thrust,
            )
            if self.lost and self.kind == "px4":  # As PX4 does, when the stream returns.
                self.mode, self.lost = MODES["px4"][1], False
        elif kind == "RC_CHANNELS_OVERRIDE" and m.get_srcSystem() == self.parameters["SYSID_MYGCS"]:
            self.commanded = self.t
            for i in range(18):
                if (pulse := getattr(m, f"chan{i + 1}_raw")) not in (0, 65534, 65535):
                    self.channels[i] = pulse

    def _obey(self, m):
        if m.command == 511:
            self.periods[int(m.param1)] = m.param2 / 1e6
        elif m.command == 400:
            self.armed = bool(m.param1)
        elif m.command == 176 and int(m.param1) & 1:
            streaming = self.t - self.commanded < 0.5 and self.t - self.streaming_since > 1.0
            if self.kind == "px4" and not streaming:
                return False
            self.mode = int(m.param2) << 16 * (self.kind == "px4")
        return m.command in (511, 400, 176)

    def _fly(self):
        if self.obeys and self.armed and self.t - self.commanded > 1.0:
            self.mode, self.lost, self.failsafes = MODES[self.kind][0], True, self.failsafes + 1
        if not (self.armed and self.obeys):
            return False
        (rates, throttle), body = self.setpoint, self.vehicle.body
        # A rate loop that lags by 0.08 s, and thrust that goes as the square of the throttle.
        torque = body.inertia[:3] * (FRD @ rates - self.plant.state.angular_velocity) / 0.08
        thrust = body.mass * 9.81 * (throttle / self.hover) ** 2
        forces = np.linalg.pinv(matrix(self.vehicle)[2:]) @ [thrust, *torque]
        self.forces = forces.clip(*limits(self.vehicle))
        return True

    def _swim(self):
        count = len(self.forces)
        if self.armed and self.t - max(self.commanded, self.booted) > 3.0 and self.obeys:
            self.armed, self.failsafes = False, self.failsafes + 1
            self.channels[:6] = 1500
        sticks = (self.channels - 1500) / 400
        pitch, roll, throttle, yaw, forward, lateral = sticks[:6] * (self.armed and self.obeys)
        table = np.array(MIXERS[count], float)
        upright = table[:, [0, 1, 3]] @ [roll, pitch, throttle]
        level = table[:, [2, 4, 5]] @ [yaw, forward, lateral]
        motors = sum(group / max(np.abs(group).max(), 1.0) for group in (upright, level))
        raw = [self.parameters[f"SERVO{n + 1}_FUNCTION"] == 1 for n in range(count)]
        motors = np.where(raw, sticks[:count], motors)
        # A propeller, with an ESC's deadband of 25 µs.
        speed = ((np.abs(motors) - 0.0625) / 0.9375).clip(0.0)
        low, high = limits(self.vehicle)
        self.forces = np.where(motors > 0, high, low) * speed**1.5
        return True

    def _send(self, name):
        state, send, ms = self.plant.odometry(), self.mav, round(1000 * (self.t - self.booted))
        turn = Rotation.from_quat(state.orientation)
        if name == "HEARTBEAT":
            maker = 12 if self.kind == "px4" else 3
            send.heartbeat_send(2, maker, 1 + 128 * self.armed, self.mode, 4)
        elif name == "ATTITUDE_QUATERNION":
            x, y, z, w = Rotation.from_matrix(NED @ turn.as_matrix() @ FRD).as_quat()
            send.attitude_quaternion_send(ms, w, x, y, z, *FRD @ state.angular_velocity)
        elif name == "LOCAL_POSITION_NED" and self.located:
            velocity = NED @ turn.apply(state.linear_velocity)
            send.local_position_ned_send(ms, *NED @ state.position, *velocity)
        elif name == "SCALED_PRESSURE2":
            water = self.vehicle.environment.fluid_density * 9.81 * state.position[2]
            send.scaled_pressure2_send(ms, (101_325 - water) / 100, 0.0, 1000)
            send.scaled_pressure_send(ms, 980.0, 0.0, 3000)
        elif name == "SYS_STATUS":
            send.sys_status_send(0, 0, 0, 0, 15_500, 250, 80, 0, 0, 0, 0, 0, 0)
        elif name == "EXTENDED_SYS_STATE" and self.kind != "ardusub":
            send.extended_sys_state_send(0, 2 if self.airborne else 1)
