#include "runtime/capture/name_registry.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace heapreel {

template <typename Id, typename Entry>
Id NameRegistry::Table<Id, Entry>::add(Entry entry) {
  if (next_id == max_names)
    throw std::runtime_error("a trace can name at most 16 million classes, methods or sites");
  return entries.emplace_hint(entries.end(), Id{next_id++}, std::move(entry))->first;
}

template <typename Id, typename Entry>
EntriesById<Entry> NameRegistry::Table<Id, Entry>::take(bool all) {
  EntriesById<Entry> taken;
  for (auto entry = entries.lower_bound(Id{all ? 0 : first_unwritten}); entry != entries.end(); ++entry)
    taken.emplace_back(raw(entry->first), &entry->second);
  first_unwritten = next_id;
  return taken;
}

LoaderId NameRegistry::add(LoaderInfo loader) {
  const std::lock_guard lock(mutex_);
  return loaders_.add(std::move(loader));
}

ClassId NameRegistry::add(ClassInfo type) {
  const std::lock_guard lock(mutex_);
  for (auto* fields : {&type.fields, &type.static_fields}) {
    for (FieldInfo& field : *fields) {
      if (field.declared_by == ClassId::none) field.declared_by = ClassId{classes_.next_id};
    }
  }
  ++class_names_[type.name].classes;
  return classes_.add(std::move(type));
}

MethodId NameRegistry::method(MethodInfo info, const std::string& signature) {
  const std::lock_guard lock(mutex_);
  std::map<std::string, MethodId>& known = class_names_[info.class_name].methods;
  const std::string key = info.name + signature + ' ' + info.source_file;
  if (const auto found = known.find(key); found != known.end()) return found->second;
  return known[key] = methods_.add(std::move(info));
}

SiteId NameRegistry::site(std::vector<Frame> frames) {
  const std::lock_guard lock(mutex_);
  if (site_ids_.size() >= max_sites && !site_ids_.contains(frames)) frames.clear();
  if (const auto found = site_ids_.find(frames); found != site_ids_.end()) return found->second;
  const SiteId id = sites_.add({frames});
  return site_ids_[std::move(frames)] = id;
}

ThreadId NameRegistry::thread(std::uint64_t runtime_id, const std::string& name) {
  const std::lock_guard lock(mutex_);
  const auto found = thread_ids_.find(runtime_id);
  if (found == thread_ids_.end()) {
    if (thread_ids_.size() >= max_threads) return ThreadId::none;
    return thread_ids_[runtime_id] = threads_.add({name, runtime_id});
  }
  if (std::string& known = threads_.entries.at(found->second).name; known != name) {
    known = name;
    if (raw(found->second) < threads_.first_unwritten) renamed_.insert(found->second);
  }
  return found->second;
}

std::optional<ThreadId> NameRegistry::known_thread(std::uint64_t runtime_id) const {
  const std::lock_guard lock(mutex_);
  const auto found = thread_ids_.find(runtime_id);
  if (found != thread_ids_.end()) return found->second;
  return thread_ids_.size() >= max_threads ? std::optional(ThreadId::none) : std::nullopt;
}

void NameRegistry::forget(ClassId type) {
  const std::lock_guard lock(mutex_);
  forgotten_classes_.push_back(type);
}

void NameRegistry::forget(LoaderId loader) {
  const std::lock_guard lock(mutex_);
  forgotten_loaders_.push_back(loader);
}

Chunk NameRegistry::take_names(bool all) {
  const std::lock_guard lock(mutex_);
  NameList names{classes_.take(all), loaders_.take(all), methods_.take(all), sites_.take(all)};
  if (!all) {
    for (const ThreadId id : renamed_) names.threads.emplace_back(raw(id), &threads_.entries.at(id));
  }
  renamed_.clear();
  std::ranges::copy(threads_.take(all), std::back_inserter(names.threads));
  Chunk chunk = to_chunk(names);
  drop_forgotten();
  return chunk;
}

// No thread can be about to use a site that is dropped here: a class with a frame on some stack is loaded.
void NameRegistry::drop_forgotten() {
  for (const LoaderId loader : std::exchange(forgotten_loaders_, {})) loaders_.entries.erase(loader);
  if (forgotten_classes_.empty()) return;
  ++unloadings_;
  const std::size_t methods = methods_.entries.size();
  for (const ClassId type : std::exchange(forgotten_classes_, {})) {
    const auto name = class_names_.find(classes_.entries.at(type).name);
    classes_.entries.erase(type);
    if (--name->second.classes > 0) continue;
    for (const auto& [key, method] : name->second.methods) methods_.entries.erase(method);
    class_names_.erase(name);
  }
  if (methods_.entries.size() == methods) return;
  const auto is_gone = [&](const Frame& frame) { return !methods_.entries.contains(frame.method); };
  std::erase_if(site_ids_, [&](const auto& site) {
    return std::ranges::any_of(site.first, is_gone) && sites_.entries.erase(site.second) != 0;
  });
}

}  // namespace heapreel
