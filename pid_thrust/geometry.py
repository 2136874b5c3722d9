"""Vectors and rotations on plain tuples.

The control step lives on these: at three elements, a numpy call costs more than the arithmetic.
Quaternions are unit, `x y z w`. A rotation matrix is its nine entries, row by row.
"""

from math import atan2, cos, hypot, remainder, sin, tau

Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]
Matrix = tuple[float, float, float, float, float, float, float, float, float]

ZERO: Vector = (0.0, 0.0, 0.0)
FORWARD: Vector = (1.0, 0.0, 0.0)
UP: Vector = (0.0, 0.0, 1.0)
IDENTITY: Quaternion = (0.0, 0.0, 0.0, 1.0)


def wrap(angle: float) -> float:
    """The same angle, within half a turn of zero."""
    return remainder(angle, tau)


def clamp(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value


def along(axis: int, length: float) -> Vector:
    return (length * (axis == 0), length * (axis == 1), length * (axis == 2))


def add(a: Vector, b: Vector) -> Vector:
    return (a[0] + b[0], a[1] + b[1], a[2] + b[2])


def subtract(a: Vector, b: Vector) -> Vector:
    return (a[0] - b[0], a[1] - b[1], a[2] - b[2])


def scale(a: Vector, k: float) -> Vector:
    return (a[0] * k, a[1] * k, a[2] * k)


def add_scaled(a: Vector, b: Vector, k: float) -> Vector:
    """a + k b."""
    return (a[0] + b[0] * k, a[1] + b[1] * k, a[2] + b[2] * k)


def times(a: Vector, b: Vector) -> Vector:
    """The product axis by axis."""
    return (a[0] * b[0], a[1] * b[1], a[2] * b[2])


def swapped(a: Vector, b: Vector, axes: tuple[int, ...]) -> Vector:
    """a, with b's entries on the given axes."""
    return ((b if 0 in axes else a)[0], (b if 1 in axes else a)[1], (b if 2 in axes else a)[2])


def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vector, b: Vector) -> Vector:
    ax, ay, az = a
    bx, by, bz = b
    return (ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx)


def unit(a: Vector) -> Vector:
    length = hypot(*a)
    return (a[0] / length, a[1] / length, a[2] / length)


def apply(matrix: Matrix, v: Vector) -> Vector:
    """matrix @ v: with `rotation_world_body`, from the body frame to the world's."""
    a, b, c, d, e, f, g, h, i = matrix
    x, y, z = v
    return (a * x + b * y + c * z, d * x + e * y + f * z, g * x + h * y + i * z)


def apply_transposed(matrix: Matrix, v: Vector) -> Vector:
    """matrix.T @ v: with `rotation_world_body`, from the world frame to the body's."""
    a, b, c, d, e, f, g, h, i = matrix
    x, y, z = v
    return (a * x + d * y + g * z, b * x + e * y + h * z, c * x + f * y + i * z)


def matrix_of(q: Quaternion) -> Matrix:
    x, y, z, w = q
    x2, y2, z2 = x + x, y + y, z + z
    xx, yy, zz = x * x2, y * y2, z * z2
    xy, xz, yz = x * y2, x * z2, y * z2
    wx, wy, wz = w * x2, w * y2, w * z2
    return (
        1.0 - yy - zz, xy - wz, xz + wy,
        xy + wz, 1.0 - xx - zz, yz - wx,
        xz - wy, yz + wx, 1.0 - xx - yy,
    )  # fmt: skip


def rotate(q: Quaternion, v: Vector) -> Vector:
    return apply(matrix_of(q), v)


def normalized(q: Quaternion) -> Quaternion:
    x, y, z, w = q
    length = hypot(x, y, z, w)
    return (x / length, y / length, z / length, w / length)


def inverse(q: Quaternion) -> Quaternion:
    return (-q[0], -q[1], -q[2], q[3])


def compose(a: Quaternion, b: Quaternion) -> Quaternion:
    """The rotation b, then a."""
    ax, ay, az, aw = a
    bx, by, bz, bw = b
    return (
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    )


def about(axis: Vector, angle: float) -> Quaternion:
    """A right-handed turn about a unit axis."""
    k = sin(0.5 * angle)
    return (axis[0] * k, axis[1] * k, axis[2] * k, cos(0.5 * angle))


def turned(q: Quaternion, rate_world: Vector, dt: float) -> Quaternion:
    """Where `q` is after turning at a steady rate for `dt`."""
    x, y, z = rate_world
    speed = hypot(x, y, z)
    if not speed:
        return q
    half = 0.5 * speed * dt
    k = sin(half) / speed
    return compose((x * k, y * k, z * k, cos(half)), q)


def turn_between(start: Quaternion, end: Quaternion) -> Vector:
    """The shortest turn from one attitude to another: its axis, in the world, times its angle."""
    ax, ay, az, aw = end
    bx, by, bz, bw = start
    x = ax * bw - aw * bx - ay * bz + az * by
    y = ay * bw - aw * by + ax * bz - az * bx
    z = az * bw - aw * bz - ax * by + ay * bx
    w = aw * bw + ax * bx + ay * by + az * bz
    sine = hypot(x, y, z)
    if not sine:
        return ZERO
    # q and -q are one attitude, so they must give one answer, also at exactly half a turn.
    if w > 0.0 or (w == 0.0 and (x, y, z) > ZERO):
        k = 2.0 * atan2(sine, w) / sine
    else:
        k = -2.0 * atan2(sine, -w) / sine
    return (x * k, y * k, z * k)


def heading_between(start: Quaternion, end: Quaternion) -> float:
    """The part of the turn from one attitude to another that is about the world's vertical."""
    ax, ay, az, aw = end
    bx, by, bz, bw = start
    z = az * bw - aw * bz - ax * by + ay * bx
    w = aw * bw + ax * bx + ay * by + az * bz
    return 2.0 * (atan2(z, w) if (w, z) > (0.0, 0.0) else atan2(-z, abs(w)))


def swing(start: Vector, end: Vector) -> Quaternion:
    """The shortest rotation that takes one unit vector to another."""
    w = 1.0 + dot(start, end)
    if w > 1e-12:
        x, y, z = cross(start, end)
        return normalized((x, y, z, w))
    x, y, z = cross(start, UP if abs(start[2]) < 0.5 else FORWARD)
    return normalized((x, y, z, 0.0))


def yaw_of(q: Quaternion) -> float:
    """The compass direction of the body's x axis, anticlockwise from the world's."""
    x, y, z, w = q
    return atan2(2.0 * (w * z + x * y), 1.0 - 2.0 * (y * y + z * z))


def without(a: Vector, way: Vector) -> Vector:
    """What is left of a vector across a unit vector."""
    return add_scaled(a, way, -dot(a, way))
