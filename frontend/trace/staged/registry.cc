#include "frontend/trace/staged/registry.h"

#include <mutex>
#include <shared_mutex>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"

namespace dy2st::staged {
namespace {

struct Registry {
  std::shared_mutex mutex;
  absl::flat_hash_map<std::string, std::string> symbols;
  absl::flat_hash_set<Callee> callees;
  absl::flat_hash_set<Callee> pure_callees;
};

Registry& registry() {
  static auto* const kRegistry = new Registry;  // Static objects' destructors may still call.
  return *kRegistry;
}

}  // namespace

bool enrol(std::initializer_list<Symbol> symbols, std::initializer_list<Callee> callees,
           std::initializer_list<Callee> pure_callees) {
  Registry& all = registry();
  const std::scoped_lock lock(all.mutex);
  for (const auto& [name, target] : symbols) {
    std::string& known =
        all.symbols.try_emplace(name, target != nullptr ? target : "").first->second;
    if (target == nullptr) known.clear();
  }
  all.callees.insert(callees);
  all.callees.insert(pure_callees);
  all.pure_callees.insert(pure_callees);
  return true;
}

bool is_symbol_enrolled(std::string_view symbol) {
  Registry& all = registry();
  const std::shared_lock lock(all.mutex);
  const auto it = all.symbols.find(absl::string_view(symbol.data(), symbol.size()));
  return it != all.symbols.end() && (it->second.empty() || all.symbols.contains(it->second));
}

bool is_enrolled(Callee callee) {
  Registry& all = registry();
  const std::shared_lock lock(all.mutex);
  return all.callees.contains(callee);
}

bool is_pure(Callee callee) {
  Registry& all = registry();
  const std::shared_lock lock(all.mutex);
  return all.pure_callees.contains(callee);
}

}  // namespace dy2st::staged
