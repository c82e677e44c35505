// The holders that a reader might suspect, each with the reason why it is no leak.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "analysis/leaks/accounts.h"
#include "analysis/leaks/assessment.h"

namespace heapreel {

class NotLeaks {
 public:
  /// `growths` is by account. Both must outlive it.
  NotLeaks(const Accounts& accounts, const std::vector<Growth>& growths)
      : accounts_(accounts), growths_(growths) {}

  /// True if the account may grow without leaking: it is bounded, ignored, a cache that the collector can
  /// clear, or only as large as the load makes it. It is then listed with that reason.
  bool excuse(AccountId account, const Capacity& capacity);
  void rule_out(AccountId account, NotALeak reason) { reasons_[account] = {reason}; }
  /// For what is reported as a finding, or is watched.
  void leave_out(AccountId account) { left_out_.insert(account); }

  /// All that grew steadily or is large. Undecided ones come first, and then the largest.
  std::vector<RuledOut> list() const;

 private:
  struct Reason {
    NotALeak kind{};
    std::string detail;
  };

  std::optional<Reason> described(const Account& account) const;
  std::optional<Reason> has_fixed_slots(AccountId id, const Capacity& capacity);
  std::string name_of(const Account& account) const;

  const Accounts& accounts_;
  const std::vector<Growth>& growths_;
  std::map<AccountId, Reason> reasons_;
  std::set<AccountId> left_out_;
  std::vector<std::uint64_t> instances_;  ///< By ClassId, of those that are live. Counted when first needed.
};

}  // namespace heapreel
