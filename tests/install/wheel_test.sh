#!/usr/bin/env bash
# Builds the Python package as `pip install` does, and uses it from a new virtual environment. It takes a Python with
# the packages of analysis/python/environment.yml. `./dev wheel` runs it.
python=$1
# shellcheck source=tests/install/checks.bash
source "$(dirname "$0")/checks.bash"

"$python" -m pip wheel --no-build-isolation --no-deps --no-index --wheel-dir wheels "$checkout/analysis/python"
"$python" -m venv --system-site-packages environment
environment/bin/pip install --no-index wheels/heapreel-*.whl
install -m 644 -D -t "$checkout/build/packages" wheels/heapreel-*.whl
"$checkout/build/bin/heapreel" record -o run.reel -- java "${leaking_program[@]}"

finds_a_leak() {
  "$scratch/environment/bin/python" -I - "$scratch" <<'END'
import sys

import heapreel

assert heapreel.__file__.startswith(sys.argv[1]), heapreel.__file__
answer = heapreel.open(f"{sys.argv[1]}/run.reel").leaks()
assert answer.found_problem, answer
assert "Client.observers" in str(answer), answer
END
}

the_fleet_command_finds_it_too() {
  "$scratch/environment/bin/heapreel-fleet" leaks "$scratch/run.reel" | grep -F Client.observers
}

check finds_a_leak
check the_fleet_command_finds_it_too
finish
