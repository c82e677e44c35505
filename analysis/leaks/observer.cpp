#include "analysis/leaks/observer.h"

#include <algorithm>

#include "analysis/leaks/parameters.h"
#include "analysis/leaks/verdict.h"
#include "rebuild/replay/rebuilder.h"
#include "rebuild/replay/recorded_flags.h"

namespace heapreel {
namespace {

using namespace leak_parameters;

double seconds_at(const CollectionInfo& collection) { return static_cast<double>(collection.start_ns) / 1e9; }

/// Which collections the verdict reads, chosen from their summaries before the replay.
struct Plan {
  std::size_t first = 0;
  std::vector<std::size_t> states;  ///< Ascending. The last is judged.
  /// Before the program's tear-down. It is judged first, and the last state only if that leaves a question.
  std::optional<std::size_t> before_exit;
  std::optional<OutOfMemory> out_of_memory;
  bool survived_error = false;  ///< The program ran on for long after it.
};

/// Format 1 has no record of an OutOfMemoryError. Before the JVM throws one, it collects the whole heap
/// twice.
std::optional<OutOfMemory> out_of_memory_in(const Recording& recording) {
  if (!recording.out_of_memory().empty()) return recording.out_of_memory().front();
  if (recording.format_version() > 1) return std::nullopt;
  std::vector<CollectionInfo> own = recording.collections();
  std::erase_if(
      own, [](const CollectionInfo& each) { return each.requested_by_recorder || !collects(each.kind); });
  const auto lacked_room = [&](const CollectionInfo& each) {
    return each.kind == GcKind::full && each.cause_kind == GcCause::allocation;
  };
  // The program may collect a few more times as it dies.
  constexpr std::size_t last_few = 8;
  for (std::size_t index = own.size(); index-- > 1 && index + last_few >= own.size();) {
    if (lacked_room(own[index]) && lacked_room(own[index - 1]))
      return OutOfMemory{Resource::heap, own[index].start_ns, "", true};
  }
  return std::nullopt;
}

Plan plan_for(const Recording& recording) {
  const std::vector<CollectionInfo>& collections = recording.collections();
  Plan plan{.out_of_memory = out_of_memory_in(recording)};
  // What filled the memory is let go as the error unwinds the stack.
  std::size_t end = collections.size();
  const std::uint64_t error_ns = plan.out_of_memory ? plan.out_of_memory->at_ns : 0;
  plan.survived_error =
      plan.out_of_memory && collections.back().start_ns > error_ns + std::max(dying_ns, error_ns);
  while (end > 1 && plan.out_of_memory && !plan.survived_error &&
         collections[end - 1].start_ns > plan.out_of_memory->at_ns)
    --end;

  // No identity crosses a gap, so the longest stretch without one is judged.
  std::vector<std::size_t> bounds{0};
  for (const Gap& gap : recording.gaps()) {
    if (raw(gap.collection) < end) bounds.push_back(raw(gap.collection));
  }
  bounds.push_back(end);
  std::size_t last = 0;
  for (std::size_t index = 1; index < bounds.size(); ++index) {
    const auto length = [&](std::size_t from, std::size_t to) {
      return collections[to].start_ns - collections[from].start_ns;
    };
    if (index > 1 && length(bounds[index - 1], bounds[index] - 1) < length(plan.first, last)) continue;
    plan.first = bounds[index - 1];
    last = bounds[index] - 1;
  }

  const double begin = seconds_at(collections[plan.first]);
  const double length = seconds_at(collections[last]) - begin;
  const bool may_be_torn_down = last + 1 == collections.size() &&
                                (!plan.out_of_memory || plan.survived_error) && recording.complete() &&
                                recording.stop_reason().empty() &&
                                (collections[last].at_exit || !recording.run().attached);
  const std::size_t stride = (last - plan.first) / most_states + 1;
  for (std::size_t index = plan.first; index <= last; ++index) {
    const double time = seconds_at(collections[index]) - begin;
    // A burst of collections must not crowd out a quiet stretch.
    const bool is_due = plan.states.empty() || index == last || index - plan.states.back() >= stride ||
                        time - (seconds_at(collections[plan.states.back()]) - begin) >= length / most_states;
    if (!is_due || (collections[index].kind == GcKind::other && index != last)) continue;
    plan.states.push_back(index);
    if (may_be_torn_down && plan.states.size() > fewest_periods && time <= (1 - tear_down_share) * length)
      plan.before_exit = index;
  }
  return plan;
}

}  // namespace

class LeakObserver::Follower {
 public:
  Follower(const Recording& recording, const Descriptions& descriptions, const LeakOptions& options,
           ObjectIndex most_objects_to_copy)
      : recording_(recording),
        catalog_(recording.catalog()),
        structures_(*catalog_, descriptions),
        options_(options),
        most_objects_to_copy_(most_objects_to_copy) {
    if (recording.collections().empty()) {
      report = {.doubt = "the trace has no collections",
                .advice = "run it with `heapreel leaks -- COMMAND`, which does not wait for the collector",
                .horizon_seconds = options.horizon_seconds};
      return;
    }
    plan_ = plan_for(recording);
    const RunInfo& run = recording.run();
    facts_.capacity = {.heap_bytes = static_cast<double>(heap_limit_bytes(run)),
                       .metaspace_bytes = static_cast<double>(run.max_metaspace_bytes),
                       .max_threads = static_cast<double>(run.max_threads),
                       .direct_bytes = static_cast<double>(run.max_direct_bytes)};
    facts_.direct_bytes = [this](GcIndex index) {
      return static_cast<double>(info(raw(index)).direct_bytes);
    };
    facts_.name_of = [this](GcIndex index) { return recording_.name_of(index); };
    facts_.out_of_memory = plan_.out_of_memory;
    facts_.survived_error = plan_.survived_error;
    facts_.follows_gap = !recording.gaps().empty();
  }

  void observe(Replay& replay) {
    const std::size_t index = raw(replay.state().collection);
    const Side arrival = info(index).lacks_before ? Side::after : Side::before;
    if (replay.state().side == arrival && index >= plan_.first) note_allocations(replay);
    DeathListener& listener = departures_ ? static_cast<DeathListener&>(*departures_) : nobody_;
    merlin_.observe(replay, listener);
    if (replay.state().side == Side::before || !std::ranges::binary_search(plan_.states, index)) return;

    const ObjectId limit = replay.rebuilder().next_id();
    clock_->add_state(replay.state().collection, seconds_at(info(index)), allocated_bytes_,
                      std::min(first_id_.value_or(limit), limit), limit, std::exchange(is_ordered_, true));
    first_id_.reset();
    if (index != plan_.states.back() && index != plan_.before_exit) return;
    const State state = replay.state();
    const bool takes_state = replay.totals().after.objects > most_objects_to_copy_;
    Judgement found = judge_state(takes_state ? replay.take_snapshot() : replay.snapshot(), index);
    const double end = seconds_at(info(plan_.states.back()));
    // A second search is not worth its time if it would add little of the run.
    const bool is_late = seconds_at(info(index)) >= (1 - unjudged_share) * end;
    if (index == plan_.states.back() || (found.report.verdict == Verdict::clean && is_late)) {
      report = std::move(found.report);
      return;
    }
    earlier_ = std::move(found);
    if (!takes_state) return;
    replay.start_keeping_changes();
    replay.seek(state);
  }

  std::optional<LeakReport> report;

 private:
  struct Nobody : DeathListener {
    void died(const DeadObject& /*object*/) override {}
  };

  const CollectionInfo& info(std::size_t index) const { return recording_.collections()[index]; }

  void note_allocations(const Replay& replay) {
    const Rebuilder& rebuilder = replay.rebuilder();
    for (const Block* block : rebuilder.added()) {
      if (!block->header.restated && !first_id_ && block->first_id != ObjectId::none)
        first_id_ = block->first_id;
    }
    const CollectionInfo& pause = info(raw(replay.state().collection));
    allocated_bytes_ += static_cast<double>(rebuilder.totals().allocated.bytes + pause.unread_bytes);
    is_ordered_ &= !pause.lacks_before || (pause.is_observation() && pause.skipped.empty());
    for (const SampleRecord& sample : rebuilder.new_samples()) {
      const ClassTraits& type = structures_[sample.type];
      if (!type.platform)
        facts_.sites_by_class[type.name][sample.site] += sample.weight * static_cast<double>(sample.bytes);
    }
    if (clock_) return;
    // Only a recording from the program's start knows when the first objects were born.
    const bool sees_start = first_id_ && plan_.first == 0 && recording_.dropped_collections() == 0;
    if (!sees_start) first_id_.reset();
    const double begin = sees_start ? 0 : seconds_at(info(plan_.first));
    clock_.emplace(begin, seconds_at(info(plan_.states.back())) - begin,
                   first_id_.value_or(rebuilder.next_id()));
    departures_.emplace(*clock_, structures_, *catalog_);
  }

  Judgement judge_state(const Snapshot& snapshot, std::size_t collection) {
    const bool is_last = collection == plan_.states.back();
    facts_.capacity.used_metaspace_bytes = static_cast<double>(info(collection).metaspace_bytes);
    const HeapGraph graph(snapshot);
    const OwnerTree tree(graph, structures_, leak_tree_options());
    Departures departures = is_last ? std::move(*departures_) : *departures_;
    // An outgrown array that a stale stack word keeps belongs to the history of the field that it left.
    const auto is_dead = [&](ObjectIndex object) {
      return !tree.reaches(object) || !takes_room(tree.strength(object)) ||
             (tree.parent(object) == no_object && merlin_.is_left_on_stack(snapshot.id(object)));
    };
    merlin_.settle(snapshot, is_dead, departures);
    return judge(tree, *clock_, std::move(departures), facts_, options_, earlier_);
  }

  Recording recording_;
  std::shared_ptr<const Catalog> catalog_;
  Structures structures_;
  LeakOptions options_;
  ObjectIndex most_objects_to_copy_;
  Plan plan_;
  RunFacts facts_;
  Merlin merlin_;
  Nobody nobody_;
  std::optional<RunClock> clock_;
  std::optional<Departures> departures_;
  double allocated_bytes_ = 0;
  std::optional<ObjectId> first_id_;  ///< Of what was allocated since the clock's last state.
  bool is_ordered_ = true;            ///< No collection has thinned or reordered that unseen.
  std::optional<Judgement> earlier_;
};

LeakObserver::LeakObserver(const Recording& recording, const Descriptions& descriptions,
                           const LeakOptions& options, ObjectIndex most_objects_to_copy)
    : follower_(std::make_unique<Follower>(recording, descriptions, options, most_objects_to_copy)) {}
LeakObserver::~LeakObserver() = default;

void LeakObserver::observe(Replay& replay) { follower_->observe(replay); }
bool LeakObserver::is_done() const { return follower_->report.has_value(); }
LeakReport LeakObserver::report() { return std::move(follower_->report.value()); }

LeakReport find_leaks(Replay& replay, const Descriptions& descriptions, const Progress& progress,
                      const LeakOptions& options) {
  constexpr ObjectIndex most_objects_to_copy = 8'000'000;
  LeakObserver observer(replay.recording(), descriptions, options, most_objects_to_copy);
  observe_trace(replay, std::array<Observer*, 1>{&observer}, progress);
  return observer.report();
}

}  // namespace heapreel
