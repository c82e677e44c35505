// Asks two questions of a trace or a heap dump. The second uses the state that the first loaded.
#include <heapreel/query.h>

#include <iostream>

int main(int count, char** words) {
  if (count != 2) return 2;
  heapreel::Input input(words[1]);
  const heapreel::Answer heap = ask(input, heapreel::HeapQuery{.scope = heapreel::Scope::reachable});
  write_answer(heap, {.format = heapreel::Format::csv, .limit = 1}, std::cout);
  const heapreel::Answer top = ask(input, heapreel::TopQuery{});
  std::cout << top.table.row_count << " objects are held strongly\n";
  for (const heapreel::Caveat& caveat : top.caveats) std::cerr << caveat.text << '\n';
}
