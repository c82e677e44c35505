#!/usr/bin/env bash
# Records Debian's arm64 JDK under qemu-user, and reads the traces of each processor on the other. `./dev arm` runs it.
# shellcheck source=tests/install/checks.bash
source "$(dirname "$0")/checks.bash"

emulator=("${in_time[@]}" qemu-aarch64 -L "$HEAPREEL_ARM_ROOT")
arm_java=$HEAPREEL_ARM_ROOT/usr/lib/jvm/java-17-openjdk-arm64/bin/java
arm_agent=$checkout/build/arm/lib/libheapreel.so
on_arm() { "${emulator[@]}" "$checkout/build/arm/bin/heapreel" "$@"; }
heapreel() { "$checkout/build/bin/heapreel" "$@"; }

expect_the_same_answer() {
  heapreel "$@" --format csv >x86.csv
  on_arm "$@" --format csv >arm.csv
  grep -c , x86.csv
  diff x86.csv arm.csv
}

# Takes the collector, the size of a page, and the agent's options.
an_arm_trace_equals_the_dumps() {
  local agent_options=${3:-}
  record_with_dumps "$arm_agent" "${emulator[@]}" -p $(($2 * 1024)) "$arm_java" "-XX:+Use$1GC" -Xlog:pagesize:file=pages
  grep -F "page_size=$2K" pages
  expect_equal_to_dumps
}

an_arm_trace_shows_a_leak_on_both() {
  "${emulator[@]}" "$arm_java" "-agentpath:$arm_agent=output=run.reel,light=true" "${leaking_program[@]}"
  expect_the_leak run.reel
  expect_the_same_answer heap run.reel
}

an_x86_trace_equals_its_dump_on_arm() {
  record_with_dumps "$checkout/build/lib/libheapreel.so" java
  expect_the_same_answer diff run.reel first last
  heapreel() { on_arm "$@"; }
  expect_equal_to_dumps
}

for collector in Serial Parallel G1; do
  check an_arm_trace_equals_the_dumps "$collector" 4
  check an_arm_trace_equals_the_dumps "$collector" 16 shortcuts=always
  check an_arm_trace_equals_the_dumps "$collector" 64 shortcuts=always
done
check an_arm_trace_shows_a_leak_on_both
check an_x86_trace_equals_its_dump_on_arm
finish
