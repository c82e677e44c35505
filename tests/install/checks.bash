# What the scripts beside this file share. They test builds that the default one does not make.
#
# Sourcing it moves to a new folder outside the checkout, with a space in its path. There `leaking` holds the classes
# of a program with a leak, and `rewire` those of one that has the JVM dump its heap around full collections.
set -euo pipefail

checkout=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
scratch=$(mktemp -d "${TMPDIR:-/tmp}/heapreel test.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export HEAPREEL_CACHE_SIZE=0
# A JVM that hangs in a pause takes no other signal.
# shellcheck disable=SC2034  # The scripts use these.
in_time=(timeout --signal=KILL 300)
passed=0
failed=0

javac --release 17 -d leaking -sourcepath "$checkout/datasets/workloads" "$checkout"/datasets/cases/{Main,listener/App}.java
javac --release 17 -d rewire -sourcepath "$checkout/tests/jvm/programs" "$checkout/tests/jvm/programs/Rewire.java"
# shellcheck disable=SC2034
leaking_program=(-Xmx256m -Xmn16m -Dflatout=true -cp "$scratch/leaking" Main)

# Runs a function in a folder of its own. It fails at its first failing command, and then its output is shown.
check() {
  local status folder=$scratch/$((passed + failed))
  mkdir "$folder"
  set +e
  (set -ex && cd "$folder" && "$@") >"$folder.log" 2>&1
  status=$?
  set -e
  if ((status == 0)); then
    echo "passed: $*"
    ((++passed))
  else
    cat "$folder.log"
    echo "FAILED: $*"
    ((++failed))
  fi
}

finish() {
  echo "$passed passed, $failed failed"
  ((failed == 0))
}

# The functions below call `heapreel`, which each script defines.

expect_the_leak() {
  local status=0
  heapreel leaks "$1" --check >verdict || status=$?
  ((status == 1))
  grep -F Client.observers verdict
}

# Leaves run.reel and the JVM's dumps. Takes the agent, and then a JVM's command without the program.
record_with_dumps() {
  "${@:2}" "-agentpath:$1=output=run.reel${agent_options:+,$agent_options}" -Xmx96m -Xmn8m -XX:-ScavengeBeforeFullGC \
    -XX:HeapDumpPath=dump -cp "$scratch/rewire" Rewire 12
}

# Rewire asks for two collections. The JVM dumps its heap before and after each.
expect_equal_to_dumps() {
  local asked
  heapreel verify run.reel
  mapfile -t asked < <(heapreel gcs run.reel --format csv | grep -F 'System.gc()' | cut -d, -f1)
  ((${#asked[@]} == 2))
  heapreel verify run.reel --against dump --at "before:${asked[0]}"
  heapreel verify run.reel --against dump.1 --at "after:${asked[0]}"
  heapreel verify run.reel --against dump.2 --at "before:${asked[1]}"
  heapreel verify run.reel --against dump.3 --at "after:${asked[1]}"
}
