"""Reading and fitting an hour's log at 100 Hz, beside numpy's bare reading of the same file."""

import argparse
import resource
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np
from common import print_table

from pid_thrust import Vehicle
from pid_thrust.tuning.csv_log import read_csv
from pid_thrust.tuning.identify import identify
from pid_thrust.tuning.trial import trial


def row(hours: float, path: Path) -> list[str]:
    vehicle = Vehicle.load("bluerov2_heavy")
    trial(vehicle, vehicle)[0].write_csv(path)
    header, *lines = (line.partition(",")[2] for line in path.read_text().splitlines())
    with path.open("w") as file:
        file.write(f"t,{header}\n")
        file.writelines(
            f"{i / 100},{lines[i % len(lines)]}\n" for i in range(round(360_000 * hours))
        )
    start = perf_counter()
    identify(read_csv(path, vehicle))
    ours, peak = perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(22))
    ratio = ours / (perf_counter() - start - ours)
    return [f"{hours:g}", f"{ours:.1f}", f"{ratio:.1f}", f"{peak:.0f}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hours", nargs="*", type=float, default=[1.0, 10.0])
    with tempfile.TemporaryDirectory() as folder:
        rows = (row(hours, Path(folder) / "log.csv") for hours in parser.parse_args().hours)
        print_table(["Hours", "Seconds", "Over numpy's", "Peak memory (MB)"], rows)
