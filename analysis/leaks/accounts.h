// Charges every object, live or dead, to a holder.
//
// An object is *old* if it was born before the window, and *new* otherwise. A new object is charged to the
// last field of an old object on its best path, however deep below that field it lies. So a session that was
// added in the window counts, with all that it holds, for the map of sessions; and a list that grows in an
// old session counts for that list's field. The idea is LeakBot's (Mitchell and Sevitsky, ECOOP 2003).
#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/graph/holders.h"
#include "analysis/leaks/new_classes.h"
#include "analysis/leaks/size_history.h"

namespace heapreel {

using AccountId = std::uint32_t;
inline constexpr AccountId no_account = (1U << 30) - 1;

/// One holder, in one context. `HashSet.map` below `Cache.keys` and below `Index.words` are two accounts.
struct Account {
  Holder holder;
  std::string context;           ///< The nearest other field of the program above it, if there is one.
  AccountId above = no_account;  ///< Where its first object hangs.
  SizeHistory history;

  std::uint64_t soft_bytes = 0;       ///< Held only softly, and not in the history.
  std::uint64_t new_soft_bytes = 0;   ///< The part of that which is new.
  std::uint64_t new_references = 0;   ///< New entries that are references for the collector to clear.
  std::uint64_t new_finalizable = 0;  ///< New objects that await their finalizer, queued or not.
  /// Entries that the collector has cleared or queued for the finalizer, and that the program has left there.
  std::uint64_t stale_references = 0;
  std::uint64_t live_references = 0;  ///< Entries that are references to objects which are still in use.
  std::uint64_t dead_objects = 0;     ///< That it has let go of, in the window or before it.
  std::uint64_t new_generated_classes = 0;  ///< New classes that are named like earlier ones.
  std::int64_t threads_gained = 0;
  std::int64_t new_entries = 0;  ///< Born in the window, and still live.
  /// The later nodes of a chain whose first node is new, and is held by a possibly stale stack word.
  std::uint64_t doubtful_bytes = 0;

  // The slots that it has a fixed number of: those of a bare array, or else the field in each old object.
  ClassId owner_class = ClassId::none;
  std::uint64_t heads = 0;                 ///< Objects that the field holds.
  std::int64_t slots_filled = 0;           ///< In the window, less those that were emptied.
  std::uint64_t added_to_taken_slots = 0;  ///< New objects below what was in a slot before the window.
  std::uint64_t array_slots = 0;           ///< Of the bare arrays.
  std::uint64_t array_slots_taken = 0;
  bool can_expand = false;  ///< It has nodes, or one of its bare arrays is new.
};

/// The holders, the schedule and the departures must outlive it. Linear in the heap.
class Accounts {
 public:
  Accounts(Holders& holders, const Schedule& schedule, Departures& departures, const NewClasses& classes);

  std::size_t size() const { return accounts_.size(); }
  const Account& operator[](AccountId account) const { return accounts_[account]; }
  Holders& holders() const { return holders_; }
  const OwnerTree& tree() const { return holders_.tree(); }
  const Schedule& schedule() const { return schedule_; }
  const Departures& departures() const { return departures_; }

  /// `no_account` for an object without a path.
  AccountId of(ObjectIndex object) const { return marks_[object] & no_account; }
  /// By its place in `departures().all()`. `no_account` if nothing that is still held led to it.
  AccountId of_departure(std::size_t index) const { return departure_accounts_[index]; }
  /// The holder's field or root refers to it.
  bool is_head(ObjectIndex object) const { return (marks_[object] & head_mark) != 0; }
  /// The way to it from the head leads only through the insides of containers.
  bool is_in_structure(ObjectIndex object) const { return (marks_[object] & structure_mark) != 0; }
  bool is_new(ObjectIndex object) const {
    return tree().snapshot().id(object) >= first_new_id_ && birth(object) > 0;
  }
  /// 0 if it is unknown.
  PointIndex birth(ObjectIndex object) const;

 private:
  static constexpr std::uint32_t head_mark = 1U << 31;
  static constexpr std::uint32_t structure_mark = 1U << 30;

  /// The way to an object from a possibly stale stack word that points to a new object.
  struct DoubtfulPath {
    PointIndex first_state = 0;  ///< That had the word's object.
    std::uint32_t length = 0;
  };
  using DoubtfulPaths = tsl::robin_pg_map<ObjectIndex, DoubtfulPath>;

  AccountId open(const Holder& holder, AccountId above);
  AccountId open(HolderId holder, AccountId above);
  AccountId open_for_root(const Root& root);
  void place(ObjectIndex object);
  void charge(ObjectIndex object);
  void count_reference(ObjectIndex object, bool is_young);
  void count_if_doubtful(ObjectIndex object, DoubtfulPaths& paths);
  void charge_dead();
  std::uint32_t mark_at(const Anchor& anchor, ObjectIndex source);

  Holders& holders_;
  const Schedule& schedule_;
  Departures& departures_;
  const NewClasses& classes_;
  ObjectId first_new_id_;
  bool has_origins_;  ///< False for states that do not come from a trace.
  std::vector<Account> accounts_;
  std::map<std::pair<std::string, std::string>, AccountId> by_name_;
  tsl::robin_pg_map<std::uint64_t, AccountId> by_holder_and_above_;
  std::vector<bool> is_new_thread_;  ///< By ThreadId.
  Column<std::uint32_t> marks_;      ///< By object: its account and its marks.
  std::vector<AccountId> departure_accounts_;
};

}  // namespace heapreel
