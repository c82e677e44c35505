#include "tracing/format/event_columns.h"

#include <trace.capnp.h>

#include "tracing/format/flat_message.h"
#include "tracing/format/messages.h"

namespace heapreel {
namespace {

Address checked_address(Position position, const PositionScale& scale) {
  require_format(position <= scale.last(), "an event points outside the heap");
  return scale.address(position);
}

// `none` is stored as 0.
std::uint32_t thread_code(ThreadId thread) { return raw(thread) + 1; }

ThreadId checked_thread(std::uint32_t code, const Catalog& catalog) {
  require_format(code <= catalog.threads.size(), "an event names an unknown thread");
  return ThreadId{code - 1};
}

bool in_one_group(const RootEvent& left, const RootEvent& right) {
  return left.kind == right.kind && left.certain == right.certain && left.thread == right.thread &&
         left.holder == right.holder;
}

}  // namespace

Chunk to_chunk(const RootSet& set, Side side, const PositionScale& scale) {
  VarintWriter groups;
  VarintWriter slots;
  VarintWriter targets;
  for (std::size_t first = 0, next = 0; first < set.roots.size(); first = next) {
    const RootEvent& root = set.roots[first];
    for (; next < set.roots.size() && in_one_group(root, set.roots[next]); ++next) {
      slots.put_delta(raw(set.roots[next].slot));
      targets.put_delta(scale.position(set.roots[next].target));
    }
    groups.put(raw(root.kind));
    groups.put(root.certain ? 1 : 0);
    groups.put(thread_code(root.thread));
    groups.put(scale.position(root.holder));
    groups.put(next - first);
  }
  VarintWriter class_objects;
  for (const Address object : set.class_objects) class_objects.put_delta(scale.position(object));
  VarintWriter class_ids;
  for (const ClassId id : set.class_ids) class_ids.put_delta(raw(id));
  return pack_columns({ChunkKind::roots, side}, {groups.bytes(), slots.bytes(), targets.bytes(),
                                                 class_objects.bytes(), class_ids.bytes()});
}

RootSet read_roots(const Chunk& chunk, const PositionScale& scale, const Catalog& catalog) {
  const bool has_class_ids = read_message<schema::Columns>(
      chunk, [](schema::Columns::Reader in) { return in.getColumns().size() > 4; });
  std::vector<ByteSpan> columns = unpack_columns(chunk, has_class_ids ? 5 : 4);
  columns.resize(5);
  RootSet set;
  VarintReader slots(columns[1]);
  VarintReader targets(columns[2]);
  for (VarintReader groups(columns[0]); !groups.done();) {
    RootEvent root;
    root.kind = checked_enum(groups.get(), RootKind::vm_weak);
    root.certain = groups.get() != 0;
    root.thread = checked_thread(groups.get32(), catalog);
    root.holder = checked_address(groups.get(), scale);
    for (std::uint64_t count = groups.get(); count > 0; --count) {
      root.slot = Address{slots.get_delta()};
      root.target = checked_address(targets.get_delta(), scale);
      set.roots.push_back(root);
    }
  }
  VarintReader class_ids(columns[4]);
  for (VarintReader objects(columns[3]); !objects.done();) {
    const std::uint64_t id = columns[4].empty() ? set.class_objects.size() : class_ids.get_delta();
    require_format(set.class_objects.size() <= id && id < catalog.classes.size(),
                   "an unknown class has a class object");
    set.class_objects.resize(id, Address::null);
    set.class_objects.push_back(checked_address(objects.get_delta(), scale));
  }
  return set;
}

Chunk to_chunk(std::span<const SampleEvent> samples, const PositionScale& scale) {
  VarintWriter objects;
  VarintWriter labels;
  for (const SampleEvent& sample : samples) {
    objects.put_delta(scale.position(sample.object));
    labels.put(raw(sample.type));
    labels.put(sample.length);
    labels.put(raw(sample.site));
    labels.put(thread_code(sample.thread));
  }
  return pack_columns({ChunkKind::samples}, {objects.bytes(), labels.bytes()});
}

std::vector<SampleEvent> read_samples(const Chunk& chunk, const PositionScale& scale,
                                      const Catalog& catalog) {
  const std::vector<ByteSpan> columns = unpack_columns(chunk, 2);
  std::vector<SampleEvent> samples;
  VarintReader labels(columns[1]);
  for (VarintReader objects(columns[0]); !objects.done();) {
    const SampleEvent sample{checked_address(objects.get_delta(), scale), ClassId{labels.get32()},
                             labels.get32(), SiteId{labels.get32()}, checked_thread(labels.get32(), catalog)};
    require_format(raw(sample.type) < catalog.classes.size() && raw(sample.site) < catalog.sites.size(),
                   "a sample names an unknown class or site");
    samples.push_back(sample);
  }
  return samples;
}

Chunk places_chunk(ChunkLabel label, std::span<const Position> places) {
  Bytes column(places.size() * max_varint_bytes);
  std::uint8_t* out = column.data();
  Position previous = 0;
  for (const Position place : places) {
    out = write_varint(out, place == null_position ? 0 : zigzag(place - previous) + 1);
    if (place != null_position) previous = place;
  }
  return pack_columns(label, {{column.data(), out}});
}

std::vector<Position> read_places(const Chunk& chunk, const PositionScale& scale) {
  std::vector<Position> places;
  Position previous = 0;
  for (VarintReader column(unpack_columns(chunk, 1)[0]); !column.done();) {
    const std::uint64_t code = column.get();
    if (code != 0) previous += unzigzag(code - 1);
    require_format(previous <= scale.last(), "an event points outside the heap");
    places.push_back(code == 0 ? null_position : previous);
  }
  return places;
}

}  // namespace heapreel
