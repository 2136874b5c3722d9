from math import inf, nan

from pytest import approx
from sensor_msgs.msg import Range
from std_msgs.msg import String

from support.ros import odometry


def test_only_a_range_within_the_sensor_s_limits_is_an_altitude(bench):
    bench.start("controller", vehicle="bluerov2_heavy")
    status, refused = bench.status(), bench.record(String, "refused")
    bench.stream("odom", odometry(), alive=True)
    bench.stream("range", reading := Range(min_range=0.5, max_range=30.0, range=2.5))
    bench.until(lambda: status("altitude")[:1].isdigit())
    assert float(status("altitude")) == approx(2.5)

    # Each of these would be an outlier or an error, if it were taken for a reading.
    for reading.range, reading.max_range in [
        (0.2, 30.0),
        (31.0, 30.0),
        (inf, inf),
        (-inf, inf),
        (nan, inf),
    ]:
        bench.wait(0.08)
    reading.range = 8.0
    bench.until(lambda: len(refused) > 3)
    reading.min_range = reading.max_range = reading.range = 0.0
    bench.until(lambda: "min_range is 0 and its max_range 0" in refused[-1].data)
    others = {message.data for message in refused if "min_range" not in message.data}
    assert others == {"range: the range leapt by 5.5 m"}
