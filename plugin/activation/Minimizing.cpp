#include "Minimizing.h"

#include "openmm/kernels.h"

#include <memory>

using namespace OpenMM;

namespace clusterpair {
namespace {

thread_local int depth = 0;

struct Scope {
    Scope() { depth++; }
    Scope(const Scope &) = delete;
    Scope &operator=(const Scope &) = delete;
    ~Scope() { depth--; }
};

class Minimizer : public MinimizeKernel {
public:
    Minimizer(MinimizeKernel *stock, const Platform &platform)
        : MinimizeKernel(Name(), platform), stock(stock) {}

    void initialize(const System &system) override { stock->initialize(system); }

    void execute(ContextImpl &context, double tolerance, int maxIterations,
                 MinimizationReporter *reporter) override {
        const Scope scope;
        stock->execute(context, tolerance, maxIterations, reporter);
    }

private:
    std::unique_ptr<MinimizeKernel> stock;
};

} // namespace

KernelImpl *wrapMinimizer(KernelImpl *stock, ContextImpl &context) {
    return new Minimizer(static_cast<MinimizeKernel *>(stock), context.getPlatform());
}

bool isMinimizing() {
    return depth > 0;
}

} // namespace clusterpair
