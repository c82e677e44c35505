#include "analysis/query/threads_query.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>

#include "analysis/output/readable.h"
#include "analysis/query/input_values.h"
#include "analysis/query/naming.h"
#include "analysis/query/value_cells.h"
#include "analysis/values/threads.h"

namespace heapreel {
namespace {

constexpr std::size_t threads_in_text = 20;
/// Text says what a frame or a local retains from this size on.
constexpr std::uint64_t notable_bytes = 1024;

/// Makes the rows and the lines. One thread at a time may use it.
struct ThreadListing {
  const Snapshot& heap() const { return state->snapshot(); }

  List local_records(const ThreadSummary& thread, const std::vector<ObjectIndex>& locals) const {
    List records;
    for (const ObjectIndex local : locals) {
      records.emplace_back(Record{{"id", raw(heap().id(local))},
                                  {"class", heap().class_of(local).name},
                                  {"value", value_of(*values, local)},
                                  {"summary", unless_empty(values->summary(local))},
                                  {"retained_bytes", ByteCount{state->dominators().retained(local).bytes}},
                                  {"certain", !thread.possible_locals.contains(local)}});
    }
    return records;
  }

  Row row(const ThreadSummary& thread) const {
    List frames;
    for (const StackFrame& frame : thread.frames()) {
      const CodeLocation& location = *frame.location;
      frames.emplace_back(Record{{"frame", to_string(location)},
                                 {"class", location.class_name},
                                 {"method", location.method},
                                 {"file", unless_empty(location.source_file)},
                                 {"line", location.line == 0 ? Value() : Value(std::uint64_t{location.line})},
                                 {"retained_bytes", ByteCount{thread.retained_by_frame[frames.size()].bytes}},
                                 {"locals", local_records(thread, frame.locals)}});
    }
    const ThreadInfo& info = heap().catalog()[thread.thread];
    return {name_of(thread),
            info.runtime_id,
            thread.object == no_object ? Value() : Value(raw(heap().id(thread.object))),
            unless_empty(thread.state),
            thread.is_daemon ? Value(*thread.is_daemon) : Value(),
            ByteCount{thread.retained.bytes},
            Count{thread.retained.objects},
            frames,
            local_records(thread, thread.other_locals)};
  }

  /// The catalog has only the start of a long name.
  std::string name_of(const ThreadSummary& thread) const {
    const std::optional<Text> text = values->text(thread.object, 10'000);
    return text ? text->utf8 : heap().catalog()[thread.thread].name;
  }

  static std::string retains(std::uint64_t bytes) {
    return bytes < notable_bytes ? "" : ", retains " + readable(ByteCount{bytes});
  }

  /// Many frames hold the same object, so only its first line, which `described` notes, has the details.
  void add_locals(const ThreadSummary& thread, const std::vector<ObjectIndex>& locals, const char* indent,
                  std::set<ObjectIndex>& described, std::vector<std::string>& lines) const {
    for (const ObjectIndex local : locals) {
      const std::string object =
          described.insert(local).second
              ? object_with_value(*values, local) + retains(state->dominators().retained(local).bytes)
              : fmt::format("{} #{}", type_text(heap(), local), raw(heap().id(local)));
      lines.push_back(fmt::format("{}holds {}{}", indent, object,
                                  thread.possible_locals.contains(local) ? " (may be stale)" : ""));
    }
  }

  void add_lines(const ThreadSummary& thread, std::vector<std::string>& lines) const {
    std::string heading =
        fmt::format("thread {} \"{}\"", heap().catalog()[thread.thread].runtime_id, name_of(thread));
    if (thread.object != no_object) heading += fmt::format(" #{}", raw(heap().id(thread.object)));
    if (thread.is_daemon.value_or(false)) heading += ", daemon";
    if (!thread.state.empty()) heading += ", " + thread.state;
    lines.emplace_back();
    lines.push_back(heading + ", retains " + readable(thread.retained));
    std::set<ObjectIndex> described{thread.object};
    for (std::size_t depth = 0; depth < thread.frames().size(); ++depth) {
      const StackFrame& frame = thread.frames()[depth];
      lines.push_back("  at " + to_string(*frame.location) + retains(thread.retained_by_frame[depth].bytes));
      add_locals(thread, frame.locals, "       ", described, lines);
    }
    add_locals(thread, thread.other_locals, "  ", described, lines);
  }

  std::vector<std::string> lines(const std::string& title, std::size_t limit) const {
    std::vector<std::string> all{title};
    const std::size_t shown = limit == 0 ? threads.size() : std::min(limit, threads.size());
    for (std::size_t index = 0; index < shown; ++index) add_lines(threads[index], all);
    if (shown < threads.size())
      all.push_back(
          fmt::format("... and {} left out (-n 0 shows all)", counted(threads.size() - shown, "thread")));
    return all;
  }

  std::shared_ptr<LoadedState> state;
  std::shared_ptr<const Values> values;
  std::vector<ThreadSummary> threads;
};

/// Only `*` is special in a pattern, since names such as `pool[1]` are common.
std::string for_fnmatch(const std::string& pattern) {
  std::string escaped;
  for (const char letter : pattern) {
    if (letter == '[' || letter == '?' || letter == '\\') escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

/// A parked virtual thread has no roots in a trace, or in a dump of JDK 21.
std::optional<Caveat> virtual_threads_caveat(const ThreadListing& listing) {
  // Of `VirtualThread.state`.
  constexpr std::int64_t not_started = 0;
  constexpr std::int64_t terminated = 99;
  constexpr std::int64_t unknown = -1;
  const Snapshot& heap = listing.heap();
  const std::vector<ClassInfo>& classes = heap.catalog().classes;
  const auto type = std::ranges::find(classes, "java.lang.VirtualThread", &ClassInfo::name) - classes.begin();
  std::set<ObjectIndex> listed;
  for (const ThreadSummary& thread : listing.threads) listed.insert(thread.object);
  std::uint64_t missing = 0;
  for (ObjectIndex object = 0; object < heap.size(); ++object) {
    if (raw(heap.class_id(object)) != type || listed.contains(object)) continue;
    const std::int64_t state =
        integer_of(listing.values->source().primitive_field(object, "state")).value_or(unknown);
    if (state != not_started && state != terminated && listing.state->dominators().reaches(object)) ++missing;
  }
  if (missing == 0) return std::nullopt;
  return Caveat{CaveatKind::left_out,
                fmt::format("this input has no roots for {}, which the listing leaves out",
                            counted(missing, "virtual thread"))};
}

}  // namespace

Answer ask(Input& input, const ThreadsQuery& query) {
  const auto listing = std::make_shared<ThreadListing>();
  listing->state = input.load(query.at, Identity::needed);
  listing->values = values_of(input, listing->state->shared_snapshot());
  listing->threads = summarize_threads(listing->state->graph(), *listing->values);
  const std::optional<Caveat> of_virtual_threads = virtual_threads_caveat(*listing);
  const bool has_threads = !listing->threads.empty();
  const std::string pattern = for_fnmatch(query.name);
  std::erase_if(listing->threads, [&](const ThreadSummary& thread) {
    return fnmatch(pattern.c_str(), listing->name_of(thread).c_str(), 0) != 0;
  });
  Amount retained;
  for (const ThreadSummary& thread : listing->threads) retained += thread.retained;
  const Amount total = listing->state->dominators().total();

  Answer answer{
      {.summary = {{"state", state_value(input, listing->heap())}, {"total", total}, {"retained", retained}},
       .rows_key = "threads",
       .columns = {{"name"},
                   {"thread_id"},
                   {"id"},
                   {"state"},
                   {"daemon"},
                   {"retained_bytes"},
                   {"retained_objects"},
                   {"frames"},
                   {"other_locals"}},
       .row_count = listing->threads.size(),
       .row = [listing](std::size_t index) { return listing->row(listing->threads[index]); }},
      input.caveats()};
  const std::string title =
      fmt::format("{}: {}, retaining {} of the {} that the roots hold", state_name(input, listing->heap()),
                  counted(listing->threads.size(), "thread"), readable(ByteCount{retained.bytes}),
                  readable(ByteCount{total.bytes}));
  answer.as_text = [listing, title](std::optional<std::size_t> limit) {
    return std::vector<Table>{{.lead = listing->lines(title, limit.value_or(threads_in_text))}};
  };
  answer.add(of_virtual_threads);
  if (!has_threads) {
    answer.add(Caveat{CaveatKind::no_match, "this input names no threads"});
  } else if (listing->threads.empty()) {
    answer.add(Caveat{CaveatKind::no_match, fmt::format("no thread's name matches '{}'", query.name)});
  } else if (std::ranges::all_of(listing->values->source().stacks(),
                                 [](const ThreadStack& stack) { return stack.frames.empty(); })) {
    answer.add(Caveat{CaveatKind::left_out,
                      fmt::format("{} has no stacks, so locals are listed without their frames",
                                  input.is_dump() ? "this dump" : "a trace")});
  }
  return answer;
}

}  // namespace heapreel
