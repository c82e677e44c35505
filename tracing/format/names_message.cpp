// The catalog's part of messages.h, and name_list.h.
#include <trace.capnp.h>

#include <algorithm>
#include <set>

#include "tracing/format/flat_message.h"
#include "tracing/format/messages.h"
#include "tracing/format/name_list.h"

namespace heapreel {
namespace {

using Names = schema::Names;

void write_fields(capnp::List<Names::Field>::Builder out, const std::vector<FieldInfo>& fields) {
  for (unsigned next = 0; next < fields.size(); ++next) {
    out[next].setName(fields[next].name);
    out[next].setDeclaredBy(raw(fields[next].declared_by));
    out[next].setRole(raw(fields[next].role));
  }
}

void write_class(Names::Class::Builder out, const ClassInfo& type) {
  out.setName(type.name);
  out.setShape(raw(type.shape));
  out.setSuper(raw(type.super));
  out.setLoader(raw(type.loader));
  out.setBaseBytes(type.base_bytes);
  out.setElementBytes(type.element_bytes);
  write_fields(out.initFields(type.fields.size()), type.fields);
  write_fields(out.initStaticFields(type.static_fields.size()), type.static_fields);
  out.setReferentStrength(raw(type.referent_strength));
  out.setFiller(raw(type.filler));
}

template <typename Entry>
void write_ids(capnp::List<std::uint32_t>::Builder out, const EntriesById<Entry>& entries) {
  for (unsigned next = 0; next < entries.size(); ++next) out.set(next, entries[next].first);
}

void write_sites(Names::Builder out, const NameList& names) {
  write_ids(out.initMethodIds(names.methods.size()), names.methods);
  auto methods = out.initMethods(names.methods.size());
  for (unsigned next = 0; next < methods.size(); ++next) {
    const MethodInfo& method = *names.methods[next].second;
    methods[next].setClassName(method.class_name);
    methods[next].setName(method.name);
    methods[next].setSourceFile(method.source_file);
  }
  write_ids(out.initSiteIds(names.sites.size()), names.sites);
  auto sites = out.initSites(names.sites.size());
  for (unsigned next = 0; next < sites.size(); ++next) {
    const std::vector<Frame>& frames = names.sites[next].second->frames;
    auto stored = sites.init(next, frames.size());
    for (unsigned depth = 0; depth < frames.size(); ++depth) {
      stored[depth].setMethod(raw(frames[depth].method));
      stored[depth].setLine(frames[depth].line);
    }
  }
}

void write_threads(capnp::List<Names::Thread>::Builder out, const EntriesById<ThreadInfo>& threads) {
  for (unsigned next = 0; next < threads.size(); ++next) {
    const auto [id, thread] = threads[next];
    out[next].setId(id);
    out[next].setName(thread->name);
    out[next].setRuntimeId(thread->runtime_id);
  }
}

template <typename Entry>
EntriesById<Entry> entries_from(std::uint32_t first, const std::vector<Entry>& table) {
  EntriesById<Entry> entries;
  for (std::uint32_t id = first; id < table.size(); ++id) entries.emplace_back(id, &table[id]);
  return entries;
}

std::vector<FieldInfo> read_fields(capnp::List<Names::Field>::Reader in, std::size_t owner) {
  std::vector<FieldInfo> fields;
  for (const auto field : in) {
    require_format(field.getDeclaredBy() <= owner, "a field is declared by an unknown class");
    fields.push_back({field.getName(), ClassId{field.getDeclaredBy()},
                      checked_enum(field.getRole(), FieldRole::discovered)});
  }
  return fields;
}

bool has_possible_layout(const ClassInfo& type, const RunInfo& run) {
  if (type.base_bytes < word_bytes || type.fields.size() * run.reference_bytes > type.base_bytes)
    return false;
  if (type.is_array() && !type.fields.empty()) return false;
  switch (type.shape) {
    case Shape::instance: return type.element_bytes == 0;
    case Shape::primitive_array: return type.element_bytes >= 1 && type.element_bytes <= word_bytes;
    case Shape::reference_array: return type.element_bytes == run.reference_bytes;
    default: return type.element_bytes == word_bytes;
  }
}

ClassInfo read_class(Names::Class::Reader in, std::size_t id, std::size_t loaders, const RunInfo& run) {
  ClassInfo type{.name = in.getName(),
                 .shape = checked_enum(in.getShape(), Shape::stack_chunk),
                 .super = ClassId{in.getSuper()},
                 .loader = LoaderId{in.getLoader()},
                 .base_bytes = in.getBaseBytes(),
                 .element_bytes = in.getElementBytes(),
                 .fields = read_fields(in.getFields(), id),
                 .static_fields = read_fields(in.getStaticFields(), id),
                 .referent_strength = checked_enum(in.getReferentStrength(), Strength::phantom),
                 .filler = checked_enum(in.getFiller(), Filler::always)};
  require_format(type.super == ClassId::none || raw(type.super) < id, "a class has an unknown superclass");
  require_format(type.loader == LoaderId::none || raw(type.loader) < loaders,
                 "a class has an unknown loader");
  require_format(has_possible_layout(type, run), "a class has an impossible layout");
  return type;
}

/// Appends what `read` makes of each entry of `list` that `table` lacks. Without `ids`, they count from
/// `first`.
template <typename Entry, typename List, typename Read>
void extend(std::vector<Entry>& table, std::uint32_t first, capnp::List<std::uint32_t>::Reader ids, List list,
            const Entry& unloaded, const Read& read) {
  require_format(first <= table.size() && (ids.size() == 0 || ids.size() == list.size()),
                 "some names are missing");
  for (std::uint32_t next = 0; next < list.size(); ++next) {
    const std::uint64_t id = ids.size() == 0 ? std::uint64_t{first} + next : ids[next];
    if (id < table.size()) continue;
    require_format(id < max_names, "there are more than 16 million classes, loaders, methods or sites");
    table.resize(id, unloaded);
    table.push_back(read(list[next]));
  }
}

void extend(Catalog& catalog, Names::Reader in, const RunInfo& run) {
  const std::string unloaded = "(unloaded)";
  extend(catalog.loaders, in.getFirstLoader(), in.getLoaderIds(), in.getLoaders(), {unloaded},
         [](auto name) { return LoaderInfo{name}; });
  extend(catalog.classes, in.getFirstClass(), in.getClassIds(), in.getClasses(),
         {.name = unloaded, .base_bytes = word_bytes},
         [&](auto type) { return read_class(type, catalog.classes.size(), catalog.loaders.size(), run); });
  extend(catalog.methods, in.getFirstMethod(), in.getMethodIds(), in.getMethods(), {unloaded, unloaded},
         [](auto method) {
           return MethodInfo{method.getClassName(), method.getName(), method.getSourceFile()};
         });
  extend(catalog.sites, in.getFirstSite(), in.getSiteIds(), in.getSites(), {}, [&](auto frames) {
    SiteInfo site;
    for (const auto frame : frames) {
      require_format(frame.getMethod() < catalog.methods.size(), "a site has an unknown method");
      site.frames.push_back({MethodId{frame.getMethod()}, frame.getLine()});
    }
    return site;
  });
  for (const auto thread : in.getThreads()) {
    require_format(thread.getId() <= catalog.threads.size(), "some threads are missing");
    if (thread.getId() == catalog.threads.size()) catalog.threads.emplace_back();
    catalog.threads[thread.getId()] = {thread.getName(), thread.getRuntimeId()};
  }
}

}  // namespace

CatalogMark CatalogMark::end_of(const Catalog& catalog) {
  const auto count = [](const auto& table) { return static_cast<std::uint32_t>(table.size()); };
  return {count(catalog.classes), count(catalog.loaders), count(catalog.methods), count(catalog.sites),
          count(catalog.threads)};
}

Chunk to_chunk(const NameList& names) {
  return build_message<Names>({ChunkKind::names}, [&](Names::Builder out) {
    write_ids(out.initClassIds(names.classes.size()), names.classes);
    auto classes = out.initClasses(names.classes.size());
    for (unsigned next = 0; next < classes.size(); ++next)
      write_class(classes[next], *names.classes[next].second);
    write_ids(out.initLoaderIds(names.loaders.size()), names.loaders);
    auto loaders = out.initLoaders(names.loaders.size());
    for (unsigned next = 0; next < loaders.size(); ++next)
      loaders.set(next, names.loaders[next].second->name);
    write_sites(out, names);
    write_threads(out.initThreads(names.threads.size()), names.threads);
  });
}

Chunk to_chunk(const Catalog& catalog, const CatalogMark& written) {
  NameList names{entries_from(written.classes, catalog.classes),
                 entries_from(written.loaders, catalog.loaders),
                 entries_from(written.methods, catalog.methods), entries_from(written.sites, catalog.sites)};
  std::set<ThreadId> threads(written.renamed.begin(), written.renamed.end());
  for (std::uint32_t id = written.threads; id < catalog.threads.size(); ++id) threads.insert(ThreadId{id});
  for (const ThreadId id : threads) names.threads.emplace_back(raw(id), &catalog[id]);
  return to_chunk(names);
}

void read_names(const Chunk& chunk, const RunInfo& run, Catalog& catalog) {
  read_message<Names>(chunk, [&](Names::Reader in) { extend(catalog, in, run); });
}

}  // namespace heapreel
