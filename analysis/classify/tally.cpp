#include "analysis/classify/tally.h"

#include <fmt/core.h>
#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <array>
#include <bit>

#include "analysis/classify/estimate.h"
#include "analysis/classify/key_tree.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

using Keys = std::vector<GroupKey>;

// Stratified sampling: objects are counted exactly in strata, and samples only split a stratum among sites or
// threads. A stratum's keys are those of the exact classifiers. For an estimate they go on with the class,
// and with one key that holds the size to within a factor of four and, in its low byte, the Arrival.
template <typename Visit>
void visit_stratum_keys(const BoundChain& chain, const Subject& object, Visit visit) {
  for (const Classifier& classifier : chain.exact()) visit(classifier.key(object));
  if (chain.sampled().empty()) return;
  const Snapshot* snapshot = chain.context().snapshot;
  const Arrival arrival =
      snapshot == nullptr ? Arrival::allocated : snapshot->data().origins.of(object.id).arrival;
  visit(raw(object.type));
  visit(static_cast<GroupKey>(std::bit_width(object.bytes) / 2) << 8 | raw(arrival));
}

Arrival arrival_in(const Keys& stratum) { return static_cast<Arrival>(stratum.back() & 0xff); }

/// One thread's counts. It may remove what another thread added, so only the sum over all threads is right.
struct Strata {
  KeyTree tree;
  std::vector<Amount> amounts;

  Amount& of(const BoundChain& chain, const Subject& object) {
    KeyTree::Node node = KeyTree::root;
    visit_stratum_keys(chain, object, [&](GroupKey key) { node = tree.child(node, key); });
    if (node >= amounts.size()) amounts.resize(tree.size());
    return amounts[node];
  }
};

Labels labels_of(const std::vector<Classifier>& classifiers, const Keys& keys) {
  Labels labels(classifiers.size());
  for (std::size_t index = 0; index < labels.size(); ++index)
    labels[index] = classifiers[index].label(keys[index]);
  return labels;
}

void add_estimates(const BoundChain& chain, const Keys& stratum, Amount exact,
                   const std::map<Keys, SampleTotals>& samples, Groups& groups) {
  std::vector<SampleTotals> sources;
  std::vector<Labels> labels;
  for (const auto& [keys, entry] : samples) {
    sources.push_back(entry);
    labels.push_back(labels_of(chain.sampled(), keys));
  }
  const Arrival arrival = arrival_in(stratum);
  labels.emplace_back(chain.sampled().size(),
                      arrival == Arrival::allocated ? not_sampled_label : unknown_origin_label(arrival));
  const std::vector<Amount> shares = split_by_samples(exact, sources);
  for (std::size_t index = 0; index < shares.size(); ++index) {
    if (shares[index].objects != 0) groups[chain.labels(stratum, labels[index])] += shares[index];
  }
}

}  // namespace

std::string unknown_origin_label(Arrival arrival) {
  return arrival == Arrival::unidentified ? "(unidentified)" : "(before recording)";
}

Classifier one_group(std::string label) {
  return {[](const Subject& /*object*/) { return GroupKey{0}; },
          [label = std::move(label)](GroupKey /*key*/) { return label; }};
}

BoundChain::BoundChain(const Chain& chain, const ClassifierContext& context) : context_(context) {
  for (const ClassifierType& type : chain) {
    if (context.snapshot != nullptr && !context.snapshot->data().has_identity && needs_identity({type})) {
      throw UsageError(
          fmt::format("cannot group by '{}': it takes a recorded trace, and a heap dump does not say when or "
                      "where objects were born",
                      type.name));
    }
    const bool lacks_snapshot = type.needs == Needs::snapshot && context.snapshot == nullptr;
    is_sampled_.push_back(type.needs == Needs::sample);
    (is_sampled_.back() ? sampled_ : exact_)
        .push_back(lacks_snapshot ? one_group(temporary_label) : type.make(context));
  }
}

Labels BoundChain::labels(std::span<const GroupKey> exact_keys, const Labels& sampled_labels) const {
  Labels all;
  std::size_t exact = 0;
  for (const bool is_sampled : is_sampled_) {
    all.push_back(is_sampled ? sampled_labels[all.size() - exact] : exact_[exact].label(exact_keys[exact]));
    exact += is_sampled ? 0 : 1;
  }
  return all;
}

struct Tally::Counts {
  tbb::enumerable_thread_specific<Strata> strata;
  std::map<Keys, std::map<Keys, SampleTotals>>
      samples;  ///< By stratum, then by the sampled classifiers' keys.
};

Tally::Tally(const BoundChain& chain) : chain_(chain), counts_(std::make_unique<Counts>()) {}

Tally::~Tally() = default;

void Tally::add(std::span<const Subject> objects) {
  Strata& strata = counts_->strata.local();
  for (const Subject& object : objects) strata.of(chain_, object) += {1, object.bytes};
}

void Tally::remove(std::span<const Subject> objects) {
  Strata& strata = counts_->strata.local();
  for (const Subject& object : objects) strata.of(chain_, object) -= {1, object.bytes};
}

void Tally::add_sample(const Subject& object, double weight) {
  if (chain_.sampled().empty()) return;
  Keys stratum, keys;
  visit_stratum_keys(chain_, object, [&](GroupKey key) { stratum.push_back(key); });
  for (const Classifier& classifier : chain_.sampled()) keys.push_back(classifier.key(object));
  counts_->samples[stratum][keys].add(object.bytes, weight);
}

Groups Tally::groups() const {
  std::map<Keys, Amount> exact;
  for (const Strata& strata : counts_->strata) {
    for (KeyTree::Node node = 0; node < strata.amounts.size(); ++node) {
      if (strata.amounts[node] != Amount{}) exact[strata.tree.keys(node)] += strata.amounts[node];
    }
  }
  Groups groups;
  for (const auto& [stratum, amount] : exact) {
    if (amount.objects == 0) continue;
    if (chain_.sampled().empty()) {
      groups[chain_.labels(stratum, {})] += amount;
    } else {
      add_estimates(chain_, stratum, amount, counts_->samples[stratum], groups);
    }
  }
  return groups;
}

Amount total_of(const Groups& groups) {
  Amount total;
  for (const auto& [labels, amount] : groups) total += amount;
  return total;
}

void visit_subjects(const Snapshot& snapshot, const ObjectFilter& filter,
                    const std::function<void(std::span<Subject>)>& visit) {
  constexpr std::size_t batch_size = 512;
  const std::size_t batches = (std::size_t{snapshot.size()} + batch_size - 1) / batch_size;
  const std::vector<Space>& spaces = snapshot.data().spaces;
  tbb::parallel_for(std::size_t{0}, batches, [&](std::size_t batch) {
    const auto begin = static_cast<ObjectIndex>(batch * batch_size);
    const auto end = static_cast<ObjectIndex>(std::min<std::size_t>(begin + batch_size, snapshot.size()));
    auto next_space = std::ranges::upper_bound(spaces, snapshot.address(begin), {}, &Space::bottom);
    SpaceKind space = snapshot.space(begin);
    std::array<Subject, batch_size> subjects;
    std::size_t count = 0;
    for (ObjectIndex object = begin; object < end; ++object) {
      while (next_space != spaces.end() && next_space->bottom <= snapshot.address(object))
        space = next_space++->kind;
      if (filter(object)) subjects[count++] = subject_at(snapshot, object, space);
    }
    visit({subjects.data(), count});
  });
}

Groups group_objects(const BoundChain& chain, const ObjectFilter& filter) {
  const Snapshot& snapshot = *chain.context().snapshot;
  Tally tally(chain);
  visit_subjects(snapshot, filter, [&](std::span<Subject> objects) { tally.add(objects); });
  for (const Sample& sample : snapshot.data().samples) {
    if (filter(sample.object)) tally.add_sample(subject_of(snapshot, sample), sample.weight);
  }
  return tally.groups();
}

}  // namespace heapreel
