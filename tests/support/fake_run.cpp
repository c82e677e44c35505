#include "tests/support/fake_run.h"

#include <gtest/gtest.h>

namespace heapreel::test {
namespace {

RunInfo run_of(const Encoding& encoding, const FakeRunOptions& options) {
  return {.runtime = "fake",
          .reserved = encoding.reserved,
          .alignment = encoding.alignment,
          .reference_bytes = encoding.reference_bytes,
          .pointers = options.pointers,
          .value_length = options.value_length};
}

/// The fake heap's classes have keys in a row: eight of instances, and then an array of bytes. Every object
/// has a header of 16 bytes, whose first byte is odd.
std::optional<ValueOptions> values_of(const FakeRunOptions& options, std::uint32_t seed) {
  if (options.value_length == 0) return std::nullopt;
  return ValueOptions{{.boxes = {{first_class_key, ValueKind::integer, 8, 4},
                                 {first_class_key + 1, ValueKind::float64, 8, 8}},
                       .string_key = first_class_key + 3,
                       .array_offset = 16,
                       .coder_offset = seed % 4 == 1 ? 0U : 7U,
                       .byte_array_key = first_class_key + 8,
                       .elements_offset = 16},
                      options.value_length};
}

}  // namespace

FakeRun::FakeRun(std::uint32_t seed, FakeRunOptions options)
    : options_(options),
      random_(seed),
      heap_(names_, seed, options.style),
      output_(TraceWriter(path(), run_of(heap_.encoding(), options), options.max_bytes)),
      recorder_(heap_, names_, output_,
                {.pointers = options.pointers,
                 .threads = 1 + seed % 4,
                 .shortcuts = seed % 5 < 3 ? Shortcuts::always : Shortcuts::never,
                 .task_bytes = 1024,
                 .values = values_of(options, seed)}) {}

void FakeRun::collect(int times) {
  using enum FakeCollection;
  constexpr std::array kinds = {young, young, young, young, mixed, mixed, failing, marking, full};
  for (; times > 0; --times) {
    heap_.mutate(options_.steps);
    for (int scene = 0; options_.derived_pointers && scene < 3; ++scene) heap_.mislead();
    if (options_.gaps && random_() % 8 == 0) heap_.collect(full);
    if (options_.observes && random_() % 2 == 0 && !heap_.is_nearly_full()) {
      recorder_.observe({});
      models_.insert(models_.end(), 2, heap_.model());
      continue;
    }
    collect(heap_.is_nearly_full() ? full : kinds.at(random_() % kinds.size()));
  }
}

void FakeRun::collect(FakeCollection kind) {
  models_.push_back(heap_.model());
  recorder_.before_collection({});
  heap_.collect(kind);
  models_.push_back(heap_.model());
  recorder_.after_collection(false);
}

void FakeRun::finish() { EXPECT_EQ(output_.finish({recorder_.elapsed_ns(), ""}), ""); }

}  // namespace heapreel::test
