#include <tbb/enumerable_thread_specific.h>
#include <tsl/robin_map.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "analysis/classify/key_tree.h"
#include "analysis/explorer/answers.h"
#include "analysis/query/heap_query.h"
#include "analysis/query/naming.h"

namespace heapreel {
namespace {

using Conditions = std::map<std::string, std::string>;

std::vector<std::string> names_in(const Conditions& conditions) {
  std::vector<std::string> names;
  for (const auto& entry : conditions) names.push_back(entry.first);
  return names;
}

/// Tells whether an object has one label. Labels are slow to make, so each key's is compared once.
struct LabelTest {
  bool accepts(const Subject& object) {
    const GroupKey key = classifier->key(object);
    const auto found = verdicts.find(key);
    if (found != verdicts.end()) return found->second;
    return verdicts[key] = classifier->label(key) == *label;
  }

  const Classifier* classifier = nullptr;
  const std::string* label = nullptr;
  tsl::robin_map<GroupKey, bool, SpreadingHash> verdicts;
};

/// One thread's part of a search for the members that retain most.
struct MemberSearch {
  struct Candidate {
    std::uint64_t bytes = 0;
    ObjectIndex object = no_object;

    /// The larger comes first. Ties go by address, so that the answer does not depend on the threads.
    bool operator<(const Candidate& other) const {
      return bytes != other.bytes ? bytes > other.bytes : object < other.object;
    }
  };

  void consider(const Subject& object) {
    if (!std::ranges::all_of(tests, [&](LabelTest& test) { return test.accepts(object); })) return;
    ++count;
    const Candidate candidate{std::max(object.bytes, dominators->retained(object.index).bytes), object.index};
    if (best.size() == limit && !(candidate < best.front())) return;
    best.push_back(candidate);
    std::push_heap(best.begin(), best.end());
    if (best.size() <= limit) return;
    std::pop_heap(best.begin(), best.end());
    best.pop_back();
  }

  const Dominators* dominators = nullptr;
  std::size_t limit = 0;
  std::vector<LabelTest> tests;
  std::vector<Candidate> best;  ///< A heap, with the least of them in front.
  std::uint64_t count = 0;
};

}  // namespace

Answer groups_answer(const OpenState& state, std::vector<Group> groups) {
  Amount total;
  for (const Group& group : groups) total += group.amount;
  Answer answer{{.summary = {{"state", state_value(state.input(), state.heap())}, {"total", total}},
                 .rows_key = "groups",
                 .columns = {{"key"}, {"objects"}, {"bytes"}}}};
  set_rows(answer.table, std::move(groups), [](const Group& group) {
    return Row{list_of(group.key), Count{group.amount.objects}, ByteCount{group.amount.bytes}};
  });
  return answer;
}

Record answer_groups(OpenState& state, const Question& question) {
  const Conditions conditions = question.conditions();
  const std::vector<std::string> by = names_of(chain_of(question.list("by")));
  // In one order, a count by class and holder serves a class's holders and a holder's classes alike.
  std::vector<std::string> names = names_in(conditions);
  for (const std::string& name : by) {
    if (!conditions.contains(name)) names.push_back(name);
  }
  std::ranges::sort(names);
  const auto label_in = [&](const Group& group, const std::string& name) -> const std::string& {
    return group.key[std::ranges::find(names, name) - names.begin()];
  };
  const std::string wanted = question.has("match") ? question.text("match") : "";
  const auto has_wanted = [&](const std::string& label) { return boost::icontains(label, wanted); };

  std::vector<Group> groups;
  for (const Group& group : state.groups(names, scope_of(question))) {
    const auto is_met = [&](const auto& entry) { return label_in(group, entry.first) == entry.second; };
    if (!std::ranges::all_of(conditions, is_met)) continue;
    Labels key;
    for (const std::string& name : by) key.push_back(label_in(group, name));
    if (!wanted.empty() && std::ranges::none_of(key, has_wanted)) continue;
    groups.push_back({std::move(key), group.amount});
  }
  Answer answer = groups_answer(state, std::move(groups));
  note_estimates(state.input(), chain_of(names), answer);
  return page_of(answer, question);
}

Record answer_members(OpenState& state, const Question& question) {
  const Snapshot& heap = state.heap();
  const Conditions conditions = question.conditions();
  const Chain chain = state.chain(names_in(conditions));
  const BoundChain bound(chain, {heap.catalog(), &heap});
  MemberSearch blank{&state.loaded().dominators(), question.limit()};
  std::size_t exact = 0;
  for (const ClassifierType& type : chain) {
    const Classifier& classifier =
        type.needs == Needs::sample ? bound.sampled()[blank.tests.size() - exact] : bound.exact()[exact++];
    blank.tests.push_back({&classifier, &std::next(conditions.begin(), std::ssize(blank.tests))->second});
  }

  const ObjectFilter is_in_scope = state.filter(scope_of(question));
  tbb::enumerable_thread_specific<MemberSearch> searches(blank);
  if (is_estimated(chain)) {
    for (const Sample& sample : heap.data().samples) {
      if (is_in_scope(sample.object)) searches.local().consider(subject_of(heap, sample));
    }
  } else {
    visit_subjects(heap, is_in_scope, [&](std::span<Subject> objects) {
      MemberSearch& search = searches.local();
      for (const Subject& object : objects) search.consider(object);
    });
  }

  std::vector<MemberSearch::Candidate> best;
  std::uint64_t count = 0;
  for (const MemberSearch& search : searches) {
    best.insert(best.end(), search.best.begin(), search.best.end());
    count += search.count;
  }
  std::sort(best.begin(), best.end());
  std::vector<ObjectIndex> objects(std::min(best.size(), question.limit()));
  for (std::size_t index = 0; index < objects.size(); ++index) objects[index] = best[index].object;
  return {{"objects", object_records(state, objects)},
          {"row_count", count},
          {"only_sampled", is_estimated(chain)}};
}

}  // namespace heapreel
