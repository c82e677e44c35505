#!/usr/bin/env bash
# Tests the tarball that it is given, on glibc 2.28. `./dev portable` runs it, with its conda environment active.
tarball=$(readlink -f "$1")
# shellcheck source=tests/install/checks.bash
source "$(dirname "$0")/checks.bash"

tree=$scratch/unpacked
agent=$tree/lib/heapreel/libheapreel.so
mkdir "$tree"
tar -xf "$tarball" --strip-components=1 -C "$tree"
target=$(uname -m)-conda-linux-gnu
sysroot=$CONDA_PREFIX/$target/sysroot
jdk=/conda/lib/jvm

# A system that has glibc 2.28 and no other library, and no program. Only the JDK can reach its own libraries, since
# they are not where the tarball was built.
old_system=(
  "${in_time[@]}" bwrap --die-with-parent --ro-bind "$sysroot/lib64" /lib64 --ro-bind "$CONDA_PREFIX" /conda
  --bind /proc /proc --dev /dev --ro-bind /sys /sys --bind "$scratch" /tmp --bind "$scratch" "$scratch"
  --unsetenv LD_LIBRARY_PATH --unsetenv TMPDIR
)
heapreel() { "${old_system[@]}" "$tree/bin/heapreel" "$@"; }

readelf() { "$target-readelf" --wide "$@"; }

no_file_needs_a_newer_glibc() {
  local file newest
  for file in "$tree"/bin/* "$tree"/lib/heapreel/*; do
    newest=$(readelf --version-info "$file" | grep -oP 'Name: GLIBC_\K\S+' | sort -V | tail -1)
    printf '%s\n' "$newest" 2.28 | sort -V --check
  done
}

the_agent_needs_only_the_c_library() {
  readelf --dynamic "$agent" | grep -E 'NEEDED|PATH' >needs
  grep -F libc.so.6 needs
  sed -E '/\[(ld-linux.*|lib(c|m|dl|rt|pthread))\.so/d' needs | diff - /dev/null
}

the_agent_exports_only_its_entry_points() {
  readelf --dyn-syms "$agent" | awk '$1 ~ /^[0-9]+:$/ && $5 != "LOCAL" && $7 != "UND" { print $8 }' | sort >exports
  diff exports <(printf '%s\n' Agent_OnAttach Agent_OnLoad)
}

the_system_is_the_old_one() {
  "${old_system[@]}" /lib64/libc.so.6 | grep -F 'version 2.28'
}

finds_a_leak_and_writes_a_report() {
  heapreel record -o run.reel -- "$jdk/bin/java" "${leaking_program[@]}"
  expect_the_leak run.reel
  heapreel report run.reel -o report.html
  grep -c '<script' report.html
}

attaches() {
  local line
  coproc jvm { "${old_system[@]}" --info-fd 3 "$jdk/bin/java" -Dstops=1 "${leaking_program[@]}" 3>started; }
  read -r line <&"${jvm[0]}"
  [[ $line == "at 1" ]]
  heapreel attach "$(grep -oP '"child-pid": \K[0-9]+' started)" --duration 1s -o run.reel
  echo >&"${jvm[1]}"
  wait
  heapreel heap run.reel --format csv | grep -F Product,50000,
}

the_agent_alone_equals_the_dumps() {
  cp "$agent" .
  record_with_dumps "$PWD/libheapreel.so" "${old_system[@]}" "$jdk/bin/java" "-XX:+Use$1GC"
  expect_equal_to_dumps
}

# The agent throws and catches an exception with its own copy of the C++ runtime.
a_refusal_leaves_the_jvm_running() {
  "${old_system[@]}" "$jdk/bin/java" "-agentpath:$agent=output=/no/folder/run.reel" "${leaking_program[@]}" >out 2>err
  grep '^done' out
  grep -F 'heapreel: ' err
}

finds_a_leak_on_this_system() {
  heapreel() { "${in_time[@]}" "$tree/bin/heapreel" "$@"; }
  heapreel record -o run.reel -- java "${leaking_program[@]}"
  expect_the_leak run.reel
}

check no_file_needs_a_newer_glibc
check the_agent_needs_only_the_c_library
check the_agent_exports_only_its_entry_points
check the_system_is_the_old_one
check finds_a_leak_and_writes_a_report
check attaches
for collector in Serial Parallel G1; do check the_agent_alone_equals_the_dumps "$collector"; done
check a_refusal_leaves_the_jvm_running
check finds_a_leak_on_this_system
finish
