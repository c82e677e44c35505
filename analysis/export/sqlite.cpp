#include "analysis/export/sqlite.h"

#include "analysis/classify/classifier.h"
#include "analysis/export/database.h"
#include "analysis/graph/slot_strength.h"
#include "analysis/stats/life_tracker.h"
#include "analysis/stats/succession.h"

namespace heapreel {
namespace {

constexpr const char* schema = R"(
CREATE TABLE run (jvm TEXT, collector TEXT, state TEXT, sites TEXT, complete INT, gaps INT);
CREATE TABLE collections (gc INTEGER PRIMARY KEY, kind TEXT, cause TEXT, start_ns INT, pause_ns INT,
  recorder_ns INT, requested_by_recorder INT, allocated_bytes INT, moved_bytes INT, promoted_bytes INT,
  freed_bytes INT, unidentified_bytes INT, before_bytes INT, after_bytes INT);
CREATE TABLE classes (id INTEGER PRIMARY KEY, name TEXT, super INT, loader TEXT, is_array INT);
CREATE TABLE objects (id INTEGER PRIMARY KEY, class INT, bytes INT, length INT, born INT, promoted INT, died INT,
  reclaimed INT, identified INT DEFAULT 1);
CREATE TABLE samples (object INTEGER PRIMARY KEY, site INT, thread INT, weight REAL);
CREATE TABLE sites (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE frames (site INT, depth INT, class TEXT, method TEXT, file TEXT, line INT);
CREATE TABLE threads (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE heap (object INTEGER PRIMARY KEY, address INT, space TEXT, reach TEXT);
CREATE TABLE refs (source INT, slot INT, field TEXT, target INT, strength TEXT);
CREATE TABLE roots (object INT, kind TEXT, certain INT, thread INT, holder INT);
)";

constexpr const char* ending = R"(
CREATE INDEX refs_by_source ON refs (source);
CREATE INDEX refs_by_target ON refs (target);
COMMIT;
)";

constexpr std::size_t rows_at_once = 128;

SqlValue number(std::uint64_t value) { return value; }
SqlValue truth(bool value) { return number(value ? 1 : 0); }
/// NULL for `none`.
template <typename Id>
SqlValue key(Id id) {
  return raw(id) == std::numeric_limits<std::uint32_t>::max() ? SqlValue() : number(raw(id));
}

class Tables {
 public:
  Tables(const std::filesystem::path& path, const Catalog& catalog) : database_(path), catalog_(catalog) {
    database_.execute(schema);
    write_names();
  }

  const Database& database() const { return database_; }
  void finish() { database_.execute(ending); }

  void write_state(const Snapshot& heap) {
    Database::Insert places(database_, "INTO heap", 4), refs(database_, "INTO refs", 5),
        roots(database_, "INTO roots", 5);
    const std::vector<Reach> reach = reachability(HeapGraph(heap));
    const std::vector<SpaceKind> spaces = space_kinds(heap, heap.data().spaces);
    for (ObjectIndex object = 0; object < heap.size(); ++object) {
      places(
          {raw(heap.id(object)), raw(heap.address(object)), name_of(spaces[object]), name_of(reach[object])});
      const std::span<const ObjectIndex> slots = heap.slots(object);
      for (std::uint32_t slot = 0; slot < slots.size(); ++slot) {
        if (slots[slot] == no_object) continue;
        const FieldInfo* field = heap.field(object, slot);
        const std::string name = field == nullptr ? "" : heap.field_name(*field);
        refs({raw(heap.id(object)), number(slot), field == nullptr ? SqlValue() : name,
              raw(heap.id(slots[slot])), slot_strength(heap.class_of(object), field)});
      }
    }
    for (const Root& root : heap.roots()) {
      roots({raw(heap.id(root.object)), name_of(root.kind), truth(root.certain), key(root.thread),
             root.holder == no_object ? SqlValue() : raw(heap.id(root.holder))});
    }
  }

 private:
  void write_names() {
    Database::Insert classes(database_, "INTO classes", 5), threads(database_, "INTO threads", 2),
        sites(database_, "INTO sites", 2), frames(database_, "INTO frames", 6);
    for (std::uint64_t id = 0; id < catalog_.classes.size(); ++id) {
      const ClassInfo& type = catalog_.classes[id];
      classes({id, type.name, key(type.super),
               type.loader == LoaderId::none ? SqlValue() : catalog_[type.loader].name,
               truth(type.is_array())});
    }
    for (std::uint64_t id = 0; id < catalog_.threads.size(); ++id) threads({id, catalog_.threads[id].name});
    for (std::uint64_t id = 0; id < catalog_.sites.size(); ++id) {
      sites({id, site_name(catalog_, static_cast<SiteId>(id))});
      std::uint64_t depth = 0;
      for (const Frame& frame : catalog_.sites[id].frames) {
        const MethodInfo& method = catalog_[frame.method];
        frames({id, depth++, method.class_name, method.name, method.source_file, number(frame.line)});
      }
    }
  }

  Database database_;
  const Catalog& catalog_;
};

/// Each object goes in as one that dies in its first collection. The few that do not are replaced later.
class TraceTables final : public Observer {
 public:
  TraceTables(Replay& replay, State state, ObjectChoice choice, const std::filesystem::path& path)
      : replay_(replay), state_(state), choice_(choice), tables_(path, *replay.recording().catalog()) {}

  void write_all(const Progress& progress) {
    const Recording& recording = replay_.recording();
    const std::string state_name =
        to_string(State{static_cast<GcIndex>(recording.number_of(state_.collection)), state_.side});
    Database::Insert(tables_.database(), "INTO run", 6)(
        {recording.run().runtime, recording.run().collector, state_name, name_of(recording.run().sites),
         truth(recording.complete()), number(recording.gaps().size())});
    LifeTracker lives;
    lives.on_end([this](const Life& life) { write(life); });
    observe_trace(replay_, std::array<Observer*, 2>{&lives, this}, by_collection(progress));
    tables_.finish();
  }

  void observe(Replay& replay) override {
    const auto [collection, side] = replay.state();
    const bool is_chosen = replay.state() == state_;
    if (side == Side::after) {
      if (is_chosen) tables_.write_state(replay.snapshot());
      return write_collection(collection);
    }
    const bool wants_all = choice_ == ObjectChoice::all || is_chosen;
    const bool continues = continues_earlier(replay.recording(), collection);
    if (is_chosen || (wants_all && !continues)) {
      const Snapshot heap = replay.snapshot();
      if (is_chosen) tables_.write_state(heap);
      if (!continues) write_preexisting(heap, collection);
    }
    if (wants_all) write_allocations(collection);
    write_samples(collection, !wants_all);
  }

 private:
  SqlValue number_of(GcIndex collection) const {
    return collection == never ? SqlValue() : SqlValue(replay_.recording().number_of(collection));
  }

  void write(const Life& life) {
    const ObjectRecord& object = life.object;
    const bool is_born = life.origin.arrival == Arrival::allocated;
    objects_({raw(object.id), key(object.type), object.bytes, number(object.length),
              is_born ? number_of(life.origin.collection) : SqlValue(), number_of(life.promoted),
              number_of(life.death()), number_of(life.reclaimed),
              truth(life.origin.arrival != Arrival::unidentified)});
  }

  void write_short_lived(const ObjectRecord& object, Origin origin) {
    write(Life{.object = object, .origin = origin, .reclaimed = origin.collection});
  }

  void write_preexisting(const Snapshot& heap, GcIndex collection) {
    for (ObjectIndex object = 0; object < heap.size(); ++object) {
      const Arrival arrival = heap.origin(object).arrival;
      if (arrival == Arrival::allocated) continue;
      write_short_lived({heap.id(object), {}, heap.class_id(object), heap.length(object), heap.bytes(object)},
                        {collection, arrival});
    }
  }

  void write_allocations(GcIndex collection) {
    const SqlValue gc = number_of(collection);
    std::vector<SqlValue> values;
    const auto write_batch = [&](std::span<const ObjectRecord> objects) {
      for (; objects.size() >= rows_at_once; objects = objects.subspan(rows_at_once)) {
        values.clear();
        for (const ObjectRecord& object : objects.first(rows_at_once))
          values.insert(values.end(),
                        {raw(object.id), key(object.type), object.bytes, number(object.length), gc, gc, gc});
        many_objects_.run(values);
      }
      for (const ObjectRecord& object : objects) write_short_lived(object, {collection, Arrival::allocated});
    };
    replay_.visit_allocations(write_batch, true);
  }

  void write_samples(GcIndex collection, bool with_objects) {
    for (const SampleRecord& sample : replay_.samples()) {
      samples_({raw(sample.id), key(sample.site), key(sample.thread), sample.weight});
      if (with_objects)
        write_short_lived({sample.id, {}, sample.type, sample.length, sample.bytes},
                          {collection, Arrival::allocated});
    }
  }

  void write_collection(GcIndex collection) {
    const CollectionInfo& info = replay_.recording().collections()[raw(collection)];
    const CollectionTotals& totals = replay_.totals();
    collections_({number_of(collection), name_of(info.kind), info.cause, info.start_ns, info.pause_ns,
                  info.recorder_ns, truth(info.requested_by_recorder), totals.allocated.bytes,
                  totals.moved.bytes, totals.promoted.bytes, totals.died.bytes, totals.unidentified.bytes,
                  totals.before.bytes, totals.after.bytes});
  }

  Replay& replay_;
  State state_;
  ObjectChoice choice_;
  Tables tables_;
  Database::Insert collections_{tables_.database(), "INTO collections", 14};
  Database::Insert samples_{tables_.database(), "OR REPLACE INTO samples", 4};
  Database::Insert objects_{tables_.database(), "OR REPLACE INTO objects", 9};
  Database::Insert many_objects_{tables_.database(),
                                 "OR FAIL INTO objects (id, class, bytes, length, born, died, reclaimed)", 7,
                                 rows_at_once};
};

}  // namespace

void write_sqlite(Replay& replay, State state, ObjectChoice choice, const std::filesystem::path& path,
                  const Progress& progress) {
  TraceTables(replay, state, choice, path).write_all(progress);
}

void write_sqlite(const Snapshot& heap, const std::filesystem::path& path) {
  Tables tables(path, heap.catalog());
  Database::Insert objects(tables.database(), "INTO objects (id, class, bytes, length)", 4);
  for (ObjectIndex object = 0; object < heap.size(); ++object)
    objects(
        {raw(heap.id(object)), key(heap.class_id(object)), heap.bytes(object), number(heap.length(object))});
  tables.write_state(heap);
  tables.finish();
}

}  // namespace heapreel
