#include "analysis/export/events.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <ostream>
#include <unordered_map>

#include "analysis/classify/classifier.h"
#include "analysis/output/readable.h"
#include "analysis/stats/succession.h"
#include "rebuild/replay/details.h"

namespace heapreel {
namespace {

constexpr std::size_t flush_bytes = 1U << 16;
constexpr std::string_view blank = "-";

/// With no tab or line break in it, and nothing that a spreadsheet would run or unquote.
std::string cell(std::string_view name) {
  return name.find_first_not_of(' ') == std::string_view::npos ? std::string(blank) : inert_cell(name, '"');
}

/// A number, or a blank.
struct Number {
  Number() = default;
  template <typename T>
  Number(const char* format, T value)
      : size(fmt::format_to_n(digits.data(), digits.size(), fmt::runtime(format), value).size) {}
  explicit Number(std::uint64_t value)
      : size(fmt::format_to(digits.data(), FMT_COMPILE("{}"), value) - digits.data()) {}
  explicit Number(ObjectId id) : Number(id == ObjectId::none ? Number() : Number(raw(id))) {}

  operator std::string_view() const { return {digits.data(), std::min(size, digits.size())}; }

  std::array<char, 24> digits{'-'};
  std::size_t size = 1;
};

/// The columns after those of the object.
struct Rest {
  std::string_view value1 = blank;
  std::string_view value2 = blank;
  std::string_view value3 = blank;
  std::string_view thread = blank;
  std::string_view name = blank;
};

struct View {
  explicit View(Snapshot snapshot)
      : heap(std::move(snapshot)), spaces(space_kinds(heap, heap.data().spaces)) {}

  ObjectId id(ObjectIndex object) const { return object == no_object ? ObjectId::none : heap.id(object); }

  Snapshot heap;
  std::vector<SpaceKind> spaces;
};

class EventWriter {
 public:
  EventWriter(Replay& replay, const std::vector<std::string>& names, std::ostream& out)
      : replay_(replay), catalog_(*replay.recording().catalog()), names_(names), out_(out) {
    for (const ClassInfo& type : catalog_.classes) classes_.push_back(cell(type.name));
    for (const ThreadInfo& thread : catalog_.threads) threads_.push_back(cell(thread.name));
    for (std::uint32_t site = 0; site < catalog_.sites.size(); ++site)
      sites_.push_back(cell(site_name(catalog_, SiteId{site})));
    out_ << "event\tgc\tid\tclass\tbytes\taddress\tspace\tvalue1\tvalue2\tvalue3\tthread\tname\n";
  }

  void step(GcIndex collection) {
    gc_ = replay_.recording().number_of(collection);
    replay_.seek(before(collection));
    const View opening(replay_.snapshot());
    const Column<ObjectIndex> known = closing_ ? predecessors(closing_->heap, opening.heap)
                                               : Column<ObjectIndex>(opening.heap.size(), no_object);
    write_arrivals(opening, known);
    write_details(opening);
    write_pointers(closing_ ? *closing_ : opening, opening, known);
    write_roots(opening);
    write_collection(collection);

    closing_.reset();
    replay_.seek(after(collection));
    const View& closing = closing_.emplace(replay_.snapshot());
    const Column<ObjectIndex> earlier = predecessors(opening.heap, closing.heap, replay_.moves());
    write_moves(opening, closing, earlier);
    write_frees(opening, successors(earlier, opening.heap.size()));
    write_arrivals(closing, earlier);
    write_pointers(opening, closing, earlier);
    flush();
  }

 private:
  bool wants(std::string_view event) const {
    return out_ && std::ranges::find(names_, event) != names_.end();
  }
  std::string_view thread(ThreadId id) const { return id == ThreadId::none ? blank : threads_[raw(id)]; }

  void flush() {
    out_.write(buffer_.data(), static_cast<std::streamsize>(buffer_.size()));
    buffer_.clear();
  }

  void end_line(const Rest& rest) {
    fmt::format_to(fmt::appender(buffer_), FMT_COMPILE("\t{}\t{}\t{}\t{}\t{}\n"), rest.value1, rest.value2,
                   rest.value3, rest.thread, rest.name);
    if (buffer_.size() >= flush_bytes) flush();
  }

  void write(std::string_view event, std::string_view type, const Rest& rest) {
    fmt::format_to(fmt::appender(buffer_), FMT_COMPILE("{}\t{}\t-\t{}\t-\t-\t-"), event, gc_, type);
    end_line(rest);
  }

  void write(std::string_view event, const View& view, ObjectIndex object, const Rest& rest) {
    const Snapshot& heap = view.heap;
    fmt::format_to(fmt::appender(buffer_), FMT_COMPILE("{}\t{}\t{}\t{}\t{}\t0x{:x}\t{}"), event, gc_,
                   raw(heap.id(object)), classes_[raw(heap.class_id(object))], heap.bytes(object),
                   raw(heap.address(object)), name_of(view.spaces[object]));
    end_line(rest);
  }

  void write_arrivals(const View& view, std::span<const ObjectIndex> earlier) {
    const Snapshot& heap = view.heap;
    const bool wants_new = wants("alloc"), wants_others = wants("present");
    auto sample = heap.data().samples.begin();
    for (ObjectIndex object = 0; (wants_new || wants_others) && object < heap.size(); ++object) {
      if (earlier[object] != no_object) continue;
      const Arrival arrival = heap.origin(object).arrival;
      if (!(arrival == Arrival::allocated ? wants_new : wants_others)) continue;
      const Number length = heap.class_of(object).is_array() ? Number(heap.length(object)) : Number();
      while (sample != heap.data().samples.end() && sample->object < object) ++sample;
      if (arrival != Arrival::allocated) {
        write("present", view, object,
              {.value1 = length, .name = arrival == Arrival::preexisting ? "preexisting" : "unidentified"});
      } else if (sample != heap.data().samples.end() && sample->object == object) {
        write("alloc", view, object,
              {length, Number("{:.6g}", sample->weight), blank, thread(sample->thread),
               sites_[raw(sample->site)]});
      } else {
        write("alloc", view, object, {length});
      }
    }
  }

  void write_details(const View& view) {
    const auto write_one = [&](const DetailRecord& event) {
      const std::string_view name = name_of(event.kind);
      if (!wants(name)) return;
      if (!is_access(event.kind)) {
        const auto& [method, depth, locals, stack] = event.frame;
        return write(name, cell(catalog_[method].class_name),
                     {Number(depth), Number(locals), Number(stack), thread(event.thread),
                      cell(catalog_[method].name)});
      }
      const Number target(event.target_id);
      const std::string field = cell(event.field->full_name());
      const Rest rest{.value1 = target, .thread = thread(event.thread), .name = field};
      if (event.object_id == ObjectId::none) return write(name, blank, rest);
      write(name, view, view.heap.find(event.object), rest);
    };
    visit_details(replay_, write_one, &view.heap);
  }

  /// The slots that differ from what `then` had, or from null.
  void write_pointers(const View& then, const View& now, std::span<const ObjectIndex> earlier) {
    if (!wants("pointer")) return;
    for (ObjectIndex object = 0; object < now.heap.size(); ++object) {
      const std::span<const ObjectIndex> slots = now.heap.slots(object);
      const auto old_slots =
          earlier[object] == no_object ? std::span<const ObjectIndex>() : then.heap.slots(earlier[object]);
      for (std::uint32_t slot = 0; slot < slots.size(); ++slot) {
        const ObjectId target = now.id(slots[slot]);
        if (target == (slot < old_slots.size() ? then.id(old_slots[slot]) : ObjectId::none)) continue;
        write("pointer", now, object,
              {.value1 = Number(target), .value2 = Number(slot), .name = field(now.heap, object, slot)});
      }
    }
  }

  std::string_view field(const Snapshot& heap, ObjectIndex object, std::uint32_t slot) {
    const FieldInfo* info = heap.field(object, slot);
    if (info == nullptr) return blank;
    const auto [entry, is_new] = fields_.try_emplace(info);
    if (is_new) entry->second = cell(heap.field_name(*info));
    return entry->second;
  }

  void write_roots(const View& view) {
    if (!wants("root")) return;
    for (const Root& root : view.heap.roots()) {
      write("root", view, root.object,
            {root.certain ? "certain" : "possible", Number(view.id(root.holder)), blank, thread(root.thread),
             name_of(root.kind)});
    }
  }

  void write_collection(GcIndex collection) {
    const CollectionInfo& info = replay_.recording().collections()[raw(collection)];
    if (wants("gc")) {
      write(
          "gc", name_of(info.kind),
          {Number(info.start_ns), Number(info.pause_ns), Number(info.recorder_ns), blank, cell(info.cause)});
    }
  }

  void write_moves(const View& then, const View& now, std::span<const ObjectIndex> earlier) {
    const bool wants_moves = wants("move"), wants_promotions = wants("promote");
    for (ObjectIndex object = 0; object < now.heap.size(); ++object) {
      const ObjectIndex origin = earlier[object];
      if (origin == no_object) continue;
      const bool is_promoted = is_young(then.spaces[origin]) && !is_young(now.spaces[object]);
      if (is_promoted ? wants_promotions
                      : wants_moves && then.heap.address(origin) != now.heap.address(object)) {
        write(is_promoted ? "promote" : "move", now, object,
              {Number("{:#x}", raw(then.heap.address(origin))), name_of(then.spaces[origin])});
      }
    }
  }

  void write_frees(const View& then, std::span<const ObjectIndex> later) {
    if (!wants("free")) return;
    for (ObjectIndex object = 0; object < then.heap.size(); ++object) {
      if (later[object] == no_object) write("free", then, object, {});
    }
  }

  Replay& replay_;
  const Catalog& catalog_;
  const std::vector<std::string>& names_;
  std::ostream& out_;
  std::vector<std::string> classes_;
  std::vector<std::string> threads_;
  std::vector<std::string> sites_;
  std::unordered_map<const FieldInfo*, std::string> fields_;
  fmt::memory_buffer buffer_;
  std::uint64_t gc_ = 0;         ///< The number that users see.
  std::optional<View> closing_;  ///< The heap after the last collection.
};

}  // namespace

const std::vector<std::string>& event_names() {
  static const std::vector<std::string> names{"alloc", "present", "read",    "write",   "store",
                                              "enter", "exit",    "unwind",  "pointer", "root",
                                              "gc",    "move",    "promote", "free"};
  return names;
}

void write_events(Replay& replay, const std::vector<std::string>& names, std::ostream& out,
                  const Progress& progress, std::optional<GcIndex> last) {
  EventWriter writer(replay, names, out);
  const std::size_t collections = last ? raw(*last) + 1 : replay.recording().collections().size();
  for (std::uint32_t index = 0; index < collections && out; ++index) {
    writer.step(GcIndex{index});
    if (progress) progress(index + 1, collections);
  }
}

}  // namespace heapreel
