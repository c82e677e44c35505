// Counts objects into the groups of a chain of classifiers. The result does not depend on the order of the
// objects or on the threads that bring them.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "analysis/classify/classifier.h"

namespace heapreel {

/// One label for each classifier of the chain.
using Labels = std::vector<std::string>;
using Groups = std::map<Labels, Amount>;

/// For the objects that no sample accounts for.
inline constexpr const char* not_sampled_label = "(not sampled)";
/// For the age, root or holder of objects that came and went between two states, which no snapshot has.
inline constexpr const char* temporary_label = "(temporary)";
/// For the age, site and thread of objects that were not seen to be born.
std::string unknown_origin_label(Arrival arrival);

/// Puts every object under `label`.
Classifier one_group(std::string label);

/// A chain whose classifiers have been made for one ClassifierContext.
class BoundChain {
 public:
  /// Throws UsageError if the chain needs identity and the context's snapshot has none.
  BoundChain(const Chain& chain, const ClassifierContext& context);

  const ClassifierContext& context() const { return context_; }
  /// Those that see every object, and those that see samples.
  const std::vector<Classifier>& exact() const { return exact_; }
  const std::vector<Classifier>& sampled() const { return sampled_; }

  /// Puts the labels of the two kinds back into the chain's order. `exact_keys` may be longer than needed.
  Labels labels(std::span<const GroupKey> exact_keys, const Labels& sampled_labels) const;

 private:
  ClassifierContext context_;
  std::vector<Classifier> exact_;
  std::vector<Classifier> sampled_;
  std::vector<bool> is_sampled_;
};

class Tally {
 public:
  explicit Tally(const BoundChain& chain);
  ~Tally();

  /// Any number of threads may call these two at once. `remove` takes back objects that were added.
  void add(std::span<const Subject> objects);
  void remove(std::span<const Subject> objects);
  /// One thread at a time. The object must be added as well.
  void add_sample(const Subject& object, double weight);

  /// They add up to exactly what was added, even where they are estimates.
  Groups groups() const;

 private:
  struct Counts;
  const BoundChain& chain_;
  std::unique_ptr<Counts> counts_;
};

Amount total_of(const Groups& groups);

/// Says which objects of a snapshot count. Called from several threads at once.
using ObjectFilter = std::function<bool(ObjectIndex)>;

/// Visits the objects that pass `filter`, a batch at a time, on the TBB threads that the caller allows.
void visit_subjects(const Snapshot& snapshot, const ObjectFilter& filter,
                    const std::function<void(std::span<Subject>)>& visit);

/// The groups of those objects in the context's snapshot that pass `filter`.
Groups group_objects(const BoundChain& chain, const ObjectFilter& filter);

}  // namespace heapreel
