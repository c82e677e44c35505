// A heap of regions in real memory, with a copying, a marking and a compacting collector, behind the
// recorder's seam. Beside the memory it keeps a plain model of its objects, which replay must equal.
#pragma once

#include <map>
#include <random>
#include <set>
#include <vector>

#include "runtime/capture/heap_view.h"
#include "runtime/capture/name_registry.h"

namespace heapreel::test {

/// An object's number for life; 0 is null.
using Serial = std::uint32_t;

/// What an object's header holds for class 0. The other classes follow.
inline constexpr std::uint64_t first_class_key = 0x5000;

struct ModelObject {
  Address address{};
  ClassId type{};
  std::uint32_t length = 0;
  std::vector<Serial> slots;  ///< One that is not in the model dangles.
};

struct Model {
  std::map<Serial, ModelObject> objects;
  std::vector<Serial> roots;

  std::set<Serial> reach(std::vector<Serial> from) const;
};

enum class FakeCollection : std::uint8_t { young, mixed, failing, marking, full };

enum class FakeStyle : std::uint8_t {
  plain,
  /// Also has soft and weak references, weak roots, roots that depend on a holder, and class objects. The
  /// collector seldom clears a reference, so the program can bring its referent back to life.
  varied,
  /// As `varied`, with a collector that now and then overwrites a slot, or leaves one dangling.
  faulty,
};

class FakeHeap final : public HeapView {
 public:
  /// The seed also chooses the width of references and the alignment.
  FakeHeap(NameRegistry& names, std::uint32_t seed, FakeStyle style = FakeStyle::plain);

  const Model& model() const { return model_; }
  /// Allocates, and stores into what is reachable.
  void mutate(int steps);
  /// Leaves a live object that only a stack holds, behind a dead twin, and a derived pointer to that twin.
  void mislead();
  // For a test that builds a structure of its own. A node has two slots.
  Serial add_node(Serial first, Serial second = 0);
  Serial add_bytes(std::uint32_t length);
  void set_slot(Serial holder, std::size_t slot, Serial target);
  void set_root(std::size_t index, Serial target) { model_.roots.at(index) = target; }
  /// Between `begin_collection` and `end_collection`; anywhere else it makes a gap.
  void collect(FakeCollection kind);
  bool is_nearly_full() const;

  const Encoding& encoding() const override { return encoding_; }
  Opening begin_collection() override;
  Outcome end_collection() override;
  CollectionInfo end_observation() override { return {}; }
  std::uint64_t class_epoch() const override { return 0; }
  const Layout* layout(std::uint64_t key, bool from_object) override;
  std::uint32_t tail_words(Address object, const Layout& layout) const override;
  void read_tail(Address object, const Layout& layout, const ObjectStarts& starts,
                 std::span<Address> slots) const override;
  RootSet roots(const ObjectStarts& starts) override;

 private:
  static constexpr std::size_t filler_classes = 2;  ///< The last two.

  std::uint32_t below(std::size_t limit) { return random_() % limit; }
  void add_class(NameRegistry& names, Shape shape, std::uint32_t fields, std::uint8_t element_shift,
                 bool filler = false);
  std::uint64_t bytes_of(const ModelObject& object) const;
  Region& region_of(Address address);
  Address place(SpaceKind kind, std::uint64_t bytes);
  void write(const ModelObject& object);
  void write_slots(const ModelObject& object);
  void write_filler(Range range);
  Serial allocate();
  Serial allocate(const Layout& layout, std::uint32_t length, SpaceKind space);
  void vary_roots(RootSet& set) const;
  void clear_some_referents();
  void spoil_a_slot();
  HeapMap map() const;
  void evacuate(FakeCollection kind);
  void keep_in_place(Region& region, const std::set<Serial>& staying);
  void mark();
  void compact();

  std::mt19937 random_;
  FakeStyle style_;
  std::vector<std::uint64_t> memory_;
  std::vector<std::uint64_t> marks_;
  Encoding encoding_;
  std::vector<std::uint32_t> field_offsets_;
  std::vector<Layout> layouts_;
  std::vector<Region> regions_;
  std::map<SpaceKind, Region*> filling_;
  Model model_;
  Serial next_serial_ = 1;
  std::vector<Address> stale_words_;
  std::map<std::size_t, Serial> derived_from_;  ///< By root: a stack word points just behind its object.
  Outcome outcome_;
  bool collected_unseen_ = false;
};

}  // namespace heapreel::test
