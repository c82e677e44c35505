// How each cached type goes into an archive and comes out of it. See archive.h.
#pragma once

#include "analysis/cache/archive.h"
#include "analysis/diff/diff.h"
#include "analysis/graph/dominators.h"
#include "rebuild/hprof/reader.h"
#include "rebuild/replay/keyframe_ids.h"

namespace heapreel {

template <typename Archive>
void transfer(Archive& archive, FieldInfo& field) {
  auto& [name, declared_by, role] = field;
  archive(name, declared_by, role);
}

template <typename Archive>
void transfer(Archive& archive, ClassInfo& type) {
  auto& [name, shape, super, loader, base_bytes, element_bytes, fields, statics, strength, filler] = type;
  archive(name, shape, super, loader, base_bytes, element_bytes, fields, statics, strength, filler);
}

template <typename Archive>
void transfer(Archive& archive, LoaderInfo& loader) {
  auto& [name] = loader;
  archive(name);
}

template <typename Archive>
void transfer(Archive& archive, ThreadInfo& thread) {
  auto& [name, runtime_id] = thread;
  archive(name, runtime_id);
}

template <typename Archive>
void transfer(Archive& archive, MethodInfo& method) {
  auto& [class_name, name, source_file] = method;
  archive(class_name, name, source_file);
}

template <typename Archive>
void transfer(Archive& archive, SiteInfo& site) {
  auto& [frames] = site;
  archive(frames);
}

template <typename Archive>
void transfer(Archive& archive, Catalog& catalog) {
  auto& [classes, loaders, threads, methods, sites] = catalog;
  archive(classes, loaders, threads, methods, sites);
}

template <typename Archive>
void transfer(Archive& archive, Origins& origins) {
  std::vector<Origins::IdRange> ranges = origins.ranges();
  archive(ranges);
  if constexpr (Archive::reads) {
    for (const Origins::IdRange& range : ranges) origins.begin(range.first, range.origin);
  }
}

/// Without the catalog, which a trace's states share.
template <typename Archive>
void transfer(Archive& archive, SnapshotData& data) {
  auto& [addresses, ids, classes, lengths, first_slot, slots, roots, class_objects, samples, spaces, fillers,
         origins, catalog, alignment, state, has_identity, has_garbage_pointers] = data;
  archive(addresses, ids, classes, lengths, first_slot, slots, roots, class_objects, samples, spaces, fillers,
          origins, alignment, state, has_identity, has_garbage_pointers);
}

template <typename Archive>
void transfer(Archive& archive, KeyframeIds& keyframe) {
  auto& [ids, next_id, origins, samples] = keyframe;
  archive(ids, next_id, origins, samples);
}

template <typename Archive>
void transfer(Archive& archive, DominatorColumns& columns) {
  auto& [numbers, objects, dominators, counts, bytes] = columns;
  archive(numbers, objects, dominators, counts, bytes);
}

template <typename Archive>
void transfer(Archive& archive, Gap& gap) {
  auto& [collection, reason] = gap;
  archive(collection, reason);
}

template <typename Archive>
void transfer(Archive& archive, DiffGroup& group) {
  auto& [key, fates] = group;
  archive(key, fates);
}

template <typename Archive>
void transfer(Archive& archive, Diff& diff) {
  auto& [total, groups, unidentified, gaps] = diff;
  archive(total, groups, unidentified, gaps);
}

namespace hprof {

template <typename Archive>
void transfer(Archive& archive, DumpInfo& info) {
  auto& [version, id_bytes, dumps, cut_short, layout, layout_source, classes, roots, dangling, warnings] =
      info;
  std::string layout_name(layout.name);
  archive(version, id_bytes, dumps, cut_short, layout_name, layout_source, classes, roots, dangling,
          warnings);
  if constexpr (Archive::reads) layout = layout_named(layout_name);
}

}  // namespace hprof
}  // namespace heapreel
