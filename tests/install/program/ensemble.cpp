// Steps an Ensemble through the C++ API. Prints each check that fails.
#include <ClusterPair.h>
#include <OpenMM.h>

#include <cmath>
#include <iostream>

using namespace OpenMM;
using ClusterPair::Ensemble;

namespace {

int failedChecks = 0;

void check(bool holds, const std::string &what) {
    if (!holds)
        std::cerr << "failed: " << what << '\n';
    failedChecks += !holds;
}

template <class Action> void checkRefusal(const std::string &words, Action action) {
    std::string message;
    try {
        action();
    } catch (const OpenMMException &failure) {
        message = failure.what();
    }
    check(message.find(words) != std::string::npos, "'" + words + "' in '" + message + "'");
}

// A free particle, which sets out from the origin.
struct Member {
    Member(const System &system, double speed, const char *platform = "OpenCL")
        : context(new Context(system, *integrator, Platform::getPlatformByName(platform))) {
        context->setPositions({Vec3()});
        context->setVelocities({Vec3(speed, 0, 0)});
    }
    bool isAt(double x) const {
        return std::abs(context->getState(State::Positions).getPositions()[0][0] - x) < 1e-3;
    }

    std::unique_ptr<Integrator> integrator = std::make_unique<VerletIntegrator>(0.001);
    std::unique_ptr<Context> context;
};

} // namespace

int main() try {
    Platform::loadPluginsFromDirectory(PLUGIN_DIRECTORY);
    ClusterPair::enable();
    System system;
    system.addParticle(1);
    Member slow(system, 1), fast(system, 2), other(system, 3, "Reference");
    Ensemble ensemble({slow.context.get(), fast.context.get(), other.context.get()});
    const std::vector<Ensemble::Place> places = ensemble.describe();
    check(places[0].batch == 0 && places[1].batch == 0 && places[2].batch == -1, "batches");

    ensemble.step(100);
    check(slow.isAt(0.1) && fast.isAt(0.2) && other.isAt(0.3), "steps");
    ensemble.step(100, {false, true, false});
    check(slow.isAt(0.2) && fast.isAt(0.2) && other.isAt(0.6), "a resting member");
    ensemble.step(1000000, {}, [] { return true; });
    const double time = 0.001 * ensemble.getStepsTaken();
    check(time > 0 && time < 1 && slow.isAt(0.2 + time) && other.isAt(0.6 + 3 * time), "an early stop");

    slow.context->setPositions({Vec3(NAN, 0, 0)});
    checkRefusal("in member 0", [&] { ensemble.step(100); });
    check(ensemble.getFailure(0).find("Particle coordinate is NaN") == 0 && ensemble.getFailure(1).empty() &&
              fast.isAt(0.4 + 2 * time),
          "a blow-up");

    checkRefusal("at least one member", [] { const Ensemble empty({}); });
    checkRefusal("member 1 of the Ensemble is NULL",
                 [&] { const Ensemble bad({fast.context.get(), nullptr}); });
    checkRefusal("members 0 and 1", [&] { const Ensemble bad({fast.context.get(), fast.context.get()}); });
    checkRefusal("negative", [&] { ensemble.step(-1); });
    checkRefusal("has 1 values", [&] { ensemble.step(1, {true}); });
    checkRefusal("no member 3", [&] { ensemble.getFailure(3); });
    other.integrator.reset();
    checkRefusal("integrator of member 2", [&] { ensemble.step(1); });
    fast.context.reset();
    checkRefusal("Context of member 1", [&] { ensemble.step(1); });
    slow.context.reset();
    return failedChecks;
} catch (const std::exception &failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
