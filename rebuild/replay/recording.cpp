#include "rebuild/replay/recording.h"

#include <fmt/core.h>

#include <algorithm>

#include "tracing/read/trace_reader.h"

namespace heapreel {
namespace {

/// Format 1 does not say why the recorder forced its last collection. A recording that began with the program
/// ends with it too, unless a time limit ended it: then the agent's thread joined the JVM to do so.
bool format_1_ends_at_exit(const TraceReader& reader) {
  const std::vector<StoredCollection>& stored = reader.collections();
  const bool is_the_opening_one = reader.run().sites == SiteMode::all && stored.back().number == 0;
  return stored.back().header.info.requested_by_recorder && !is_the_opening_one && !reader.run().attached &&
         reader.end() && reader.end()->stop_reason.empty() &&
         std::ranges::count(reader.catalog()->threads, "heapreel", &ThreadInfo::name) == 0;
}

/// A JVM that is set to exit on its first OutOfMemoryError does so before it tells an agent. What is left is
/// a trace that is cut short just after the full collection that failed to make room.
std::optional<OutOfMemory> unreported_out_of_memory(const TraceReader& reader) {
  if (!reader.run().exits_on_out_of_memory || reader.end() || !reader.damage().empty() ||
      reader.collections().empty())
    return {};
  const CollectionInfo& last = reader.collections().back().header.info;
  const bool for_heap =
      last.cause_kind == GcCause::allocation || last.cause_kind == GcCause::humongous_allocation;
  if (last.kind != GcKind::full || !(for_heap || last.cause_kind == GcCause::metaspace)) return {};
  return OutOfMemory{for_heap ? Resource::heap : Resource::metaspace,
                     last.start_ns + last.pause_ns + last.recorder_ns,
                     for_heap ? "Java heap space" : "Metaspace", true};
}

}  // namespace

Recording::Recording(const std::filesystem::path& path) : Recording(std::make_shared<TraceReader>(path)) {}

Recording::Recording(std::shared_ptr<const TraceReader> reader)
    : reader_(std::move(reader)), cost_(reader_->dropped_cost()), out_of_memory_(reader_->out_of_memory()) {
  for (const StoredCollection& stored : reader_->collections()) {
    if (!stored.header.gap.empty())
      gaps_.push_back({static_cast<GcIndex>(collections_.size()), stored.header.gap});
    collections_.push_back(stored.header.info);
    cost_.add(stored.header.info);
  }
  if (const std::optional<OutOfMemory> error = unreported_out_of_memory(*reader_))
    out_of_memory_.push_back(*error);
  if (format_version() == 1 && !collections_.empty())
    collections_.back().at_exit = format_1_ends_at_exit(*reader_);
}

Recording Recording::refreshed() const {
  return Recording(std::make_shared<TraceReader>(reader_->refreshed()));
}

std::uint64_t Recording::cost_since_ns() const {
  const bool is_partial = format_version() == 1 && dropped_collections() != 0 && !collections_.empty();
  return is_partial ? collections_.front().start_ns : 0;
}

std::uint64_t Recording::number_of(GcIndex collection) const {
  return format_version() == 1 ? raw(collection) : reader_->collections().at(raw(collection)).number;
}

std::string Recording::name_of(GcIndex collection) const {
  const bool is_observation = collections().at(raw(collection)).is_observation();
  return fmt::format("{} {}", is_observation ? "observation" : "collection", number_of(collection));
}

GcIndex Recording::index_of(std::uint64_t number) const {
  const std::vector<StoredCollection>& stored = reader_->collections();
  const std::string name = path().string();
  if (stored.empty()) throw UsageError(fmt::format("{} holds no collection", name));
  const std::uint64_t first = number_of(GcIndex{0});
  const std::uint64_t last = number_of(static_cast<GcIndex>(stored.size() - 1));
  if (number > last)
    throw UsageError(fmt::format("{} has no collection {}: it has {} to {}", name, number, first, last));
  if (format_version() == 1) return static_cast<GcIndex>(number);
  const auto found = std::ranges::lower_bound(stored, number, {}, &StoredCollection::number);
  if (found->number != number) {
    throw UsageError(
        fmt::format("{} no longer has collection {}: its segment is gone, and the next one is {}", name,
                    number, found->number));
  }
  return static_cast<GcIndex>(found - stored.begin());
}

bool Recording::has_forgotten(ObjectId id) const {
  return id != ObjectId::none && !collections_.empty() && id < reader_->collections().front().header.first_id;
}

const std::filesystem::path& Recording::path() const { return reader_->path(); }
std::uint32_t Recording::format_version() const { return reader_->version(); }
const RunInfo& Recording::run() const { return reader_->run(); }
std::shared_ptr<const Catalog> Recording::catalog() const { return reader_->catalog(); }
bool Recording::complete() const { return reader_->end().has_value(); }
bool Recording::lacks_last_state() const { return complete() && reader_->end()->lacks_last_state; }
std::uint64_t Recording::file_bytes() const { return reader_->file_bytes(); }
std::uint64_t Recording::dropped_collections() const { return reader_->dropped_collections(); }

const std::string& Recording::stop_reason() const {
  const std::optional<TraceEnd>& end = reader_->end();
  return end ? end->stop_reason : reader_->damage();
}

std::uint64_t Recording::duration_ns() const {
  if (const std::optional<TraceEnd>& end = reader_->end()) return end->duration_ns;
  if (collections_.empty()) return 0;
  const CollectionInfo& last = collections_.back();
  return last.start_ns + last.pause_ns + last.recorder_ns;
}

}  // namespace heapreel
