#include "DriverCheck.h"

#include "Compiling.h"
#include "Environment.h"
#include "Errors.h"
#include "HostBuffers.h"
#include "Variables.h"
#include "clusterpair/self_check.h"

#include <cstdlib>
#include <mutex>
#include <set>
#include <string>
#include <tuple>

namespace clusterpair {
namespace {

void checkPocl(const std::string &version) {
    if (std::strtol(version.c_str(), nullptr, 10) < 7)
        fail("PoCL ", version,
             " can abort the process on the engine's kernels. Install PoCL 7 or later: "
             "conda install -c conda-forge \"pocl-cpu>=7.1\"");
    if (readVariable("POCL_WORK_GROUP_METHOD") != "cbs")
        fail("PoCL computes wrong forces with its other work-group methods. Before the program starts: "
             "export POCL_WORK_GROUP_METHOD=cbs");
}

void runSelfCheck(const cp_host &host, bool insists) {
    // A process remembers for itself too, since the folder may be read-only.
    static std::mutex lock;
    static std::set<std::tuple<cl_device_id, cp_precision, cp_lanes, bool>> passed;
    const std::string folder = cacheFolder();
    const cp_options chosen = optionsFromEnvironment();
    const cp_self_check_options options = {chosen.lanes, insists, folder.empty() ? nullptr : folder.c_str(),
                                           chosen.launches};
    const auto subject = std::make_tuple(host.device, host.precision, options.lanes, insists);
    const std::scoped_lock hold(lock);
    if (passed.count(subject) > 0)
        return;
    cp_error error;
    const cp_status status = cp_self_check(&host, &options, &error);
    if (status == CP_WRONG_ANSWER)
        fail(error.message,
             ". Try a newer driver, or CLUSTERPAIR_LANES=barrier. Otherwise run without ClusterPair, on "
             "OpenMM's own kernels. CLUSTERPAIR_SELF_CHECK=1 checks again, and 0 skips the check at your own "
             "risk. Please send us the file from: python -m clusterpair check --report report.json");
    if (status != CP_OK)
        fail(error.message);
    passed.insert(subject);
}

} // namespace

void checkDriver(OpenMM::OpenCLContext &device) {
    const cl::Platform driver(device.getDevice().getInfo<CL_DEVICE_PLATFORM>());
    if (driver.getInfo<CL_PLATFORM_NAME>() == "Portable Computing Language")
        checkPocl(device.getDevice().getInfo<CL_DRIVER_VERSION>());
    const bool insists = readSwitch("CLUSTERPAIR_SELF_CHECK");
    if (insists || readVariable("CLUSTERPAIR_SELF_CHECK").empty())
        runSelfCheck(hostOf(device), insists);
}

} // namespace clusterpair
