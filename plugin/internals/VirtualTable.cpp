#include "VirtualTable.h"

#include "Errors.h"

#include <dlfcn.h>
#include <link.h>

#include <map>
#include <mutex>
#include <vector>

namespace clusterpair {
namespace {

using Entry = void *;

struct Tables {
    std::mutex lock;
    std::map<const Entry *, std::vector<Entry>> copies; // by the place in the original to which objects point
    std::map<const Entry *, Entry> replaced;            // by the same place in the copy
};

Tables &tables() {
    static auto *const instance = new Tables; // never destroyed, since the objects may be globals too
    return *instance;
}

} // namespace

void replaceVirtual(void *object, size_t place, void *function) {
    const std::lock_guard<std::mutex> guard(tables().lock);
    const Entry *&table = *static_cast<const Entry **>(object);
    if (tables().replaced.count(table) > 0)
        return;
    Dl_info library;
    ElfW(Sym) *symbol = nullptr;
    if (dladdr1(static_cast<const void *>(table), &library, reinterpret_cast<void **>(&symbol),
                RTLD_DL_SYMENT) == 0 ||
        symbol == nullptr)
        fail("this OpenMM does not export the virtual functions of its classes");
    const auto *start = static_cast<const Entry *>(library.dli_saddr);
    std::vector<Entry> &copy =
        tables().copies.try_emplace(table, start, start + symbol->st_size / sizeof(Entry)).first->second;
    Entry *functions = copy.data() + (table - start);
    if (tables().replaced.emplace(functions, table[place]).second)
        functions[place] = function;
    table = functions;
}

void *replacedVirtual(const void *object) {
    const std::lock_guard<std::mutex> guard(tables().lock);
    return tables().replaced.at(*static_cast<const Entry *const *>(object));
}

} // namespace clusterpair
