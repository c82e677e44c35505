// Chooses the holders that a finding or a suspect lists, by what cutting them would free.
#pragma once

#include <span>
#include <vector>

#include "analysis/leaks/naming.h"

namespace heapreel {

/// No more holders than this are listed.
inline constexpr std::size_t most_holders = 6;

struct HolderCandidate {
  NamedHolder named;
  std::uint32_t source = 0;               ///< The account, or the use of a field, that it was named for.
  std::span<const ObjectIndex> released;  ///< What goes if it lets go.
  bool is_bounded = false;                ///< Then it comes after the others.
};

struct HolderList {
  std::vector<LeakHolder> holders;
  std::vector<std::vector<std::uint32_t>> sources;  ///< By holder.
  Amount freed;                                     ///< If all let go, listed or not.
  bool has_other_holders = false;
};

/// The program's fields come first, then threads and stacks. The platform's fields mostly let go when those
/// do, as the JDK's list of all threads does. So they are listed only if cutting the others would not free
/// most of the objects. A holder whose cut alone frees most comes before all.
///
/// Several lists are made together, since measuring takes a pass over the heap.
class HolderCuts {
 public:
  /// There must be a candidate. `all` is what goes if every holder lets go, be it a candidate or not. If that
  /// frees under half of `expected_bytes`, then others hold the objects too, and `held` is given as what is
  /// freed.
  void add(std::vector<HolderCandidate> candidates, std::vector<ObjectIndex> all, Amount held,
           std::uint64_t expected_bytes);

  /// The cuts that need measuring.
  std::span<const std::vector<ObjectIndex>> groups() const { return groups_; }
  /// `freed` has what each of the groups frees. One list for each call of `add`.
  std::vector<HolderList> lists(std::span<const Amount> freed) const;

 private:
  struct Draft {
    HolderList list;
    Amount held;
    std::uint64_t expected_bytes = 0;
    std::size_t preferred = 0;  ///< So many holders come before the platform's fields.
  };

  std::vector<Draft> drafts_;
  /// For each draft: each holder, if there are several; the preferred ones, if there are others; and all.
  std::vector<std::vector<ObjectIndex>> groups_;
};

}  // namespace heapreel
