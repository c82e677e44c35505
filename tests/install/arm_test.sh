#!/usr/bin/env bash
# Records Debian's arm64 JDK under qemu-user, and reads the traces of each processor on the other. `./dev arm` runs it.
# shellcheck source=tests/install/checks.bash
source "$(dirname "$0")/checks.bash"

emulator=("${in_time[@]}" qemu-aarch64 -L "$HEAPREEL_ARM_ROOT")
arm_jdk=$HEAPREEL_ARM_ROOT/usr/lib/jvm/java-17-openjdk-arm64
arm_java=$arm_jdk/bin/java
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

an_arm_trace_shows_a_leak() {
  "${emulator[@]}" "$arm_java" "-agentpath:$arm_agent=output=run.reel" "${leaking_program[@]}"
  expect_the_leak run.reel
}

# Under emulation it has too few states for a verdict.
a_shenandoah_trace_reads_the_same_on_both() {
  "${emulator[@]}" "$arm_java" "-agentpath:$arm_agent=output=run.reel" -XX:+UseShenandoahGC "${leaking_program[@]}"
  heapreel verify run.reel
  expect_the_same_answer heap run.reel
  grep -F Product,50000, arm.csv
}

an_x86_trace_equals_its_dump_on_arm() {
  record_with_dumps "$checkout/build/lib/libheapreel.so" java
  expect_the_same_answer diff run.reel first last
  heapreel() { on_arm "$@"; }
  expect_equal_to_dumps
}

# Runs a test of tests/jvm, on a JDK whose `java` starts the emulator.
the_arm_jdk_passes() {
  mkdir bin
  cp "$arm_jdk/release" .
  printf '#!/usr/bin/env bash\nexec %s "$@"\n' "${emulator[*]@Q} ${arm_java@Q}" >bin/java
  chmod +x bin/java
  HEAPREEL_TEST_JDKS=$PWD HEAPREEL_TEST_AGENT=$arm_agent \
    HEAPREEL_TEST_LIBRARY=$checkout/build/arm/tests/jvm/libjvm_test_native.so \
    "$checkout/build/tests/jvm_tests" --gtest_filter="$1" | tee out
  grep -F '[       OK ]' out
}

check an_arm_trace_equals_the_dumps Serial 16 shortcuts=always
check an_arm_trace_equals_the_dumps Parallel 64 shortcuts=always
check an_arm_trace_equals_the_dumps G1 64 shortcuts=always
check the_arm_jdk_passes Setups.EveryShortcut
check the_arm_jdk_passes Events.JniReferencesAndCriticalSections
check the_arm_jdk_passes Events.PlatformThreadsHoldTheirLocals
check an_arm_trace_shows_a_leak
check a_shenandoah_trace_reads_the_same_on_both
check an_x86_trace_equals_its_dump_on_arm
finish
