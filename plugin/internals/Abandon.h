// A kernel of the Reference platform that was never initialized frees a wild pointer when it is destroyed.
// OpenMM gets by because it never destroys a Context that it failed to create.
#ifndef CLUSTERPAIR_ABANDON_H
#define CLUSTERPAIR_ABANDON_H

#include <memory>

namespace clusterpair {

// Leaks such a kernel's holder, or anything else that may not be destroyed uninitialized: some hundred bytes.
template <class Holder> void abandon(std::unique_ptr<Holder> holder) {
    [[maybe_unused]] const Holder *leaked = holder.release();
} // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks)

} // namespace clusterpair

#endif
