"""Run the benchmarks, each in a process of its own. Exits with 1 if any misses a target."""

import argparse
import os
import subprocess
import sys

SPEED = (
    "startup",
    "fit",
    "figures",
    "driving",
    "sensing",
    "reaching",
    "replay",
    "records",
    "latency",
    "arm_latency",
    "stops",
)
LONG = ("people", "consent", "calibrate", "recorder", "histories", "faults", "chain", "link", "soak")


def main(argv=None):
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(SPEED)} by default; or {', '.join(LONG)}")
    parser.add_argument("--quick", action="store_true", help="small inputs, to see that everything runs")
    arguments = parser.parse_args(argv)
    if unknown := set(arguments.names) - {*SPEED, *LONG}:
        parser.error(f"no benchmark is called {min(unknown)}")
    one_thread = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    failed = []
    for name in arguments.names or SPEED:
        print(f"\n=== {name}", flush=True)
        if subprocess.call(
            [sys.executable, "-m", f"benchmarks.{name}", *["--quick"] * arguments.quick], env=one_thread
        ):
            failed.append(name)
    return f"failed: {', '.join(failed)}" if failed else 0


if __name__ == "__main__":
    raise SystemExit(main())
