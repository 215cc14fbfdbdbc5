#include "AmdCards.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <sstream>
#include <vector>

namespace clusterpair {
namespace {

using Names = std::vector<std::string>;

// The few calls of the HSA runtime that are needed here. Each returns 0 on success.
struct HsaAgent {
    uint64_t handle;
};
constexpr int hsaDeviceType = 17, hsaUuid = 0xA011, hsaGpu = 1;

struct UuidSearch {
    int (*getInfo)(HsaAgent, int attribute, void *value);
    Names uuids;
};

int noteUuid(HsaAgent agent, void *data) {
    auto &search = *static_cast<UuidSearch *>(data);
    int type = 0;
    char uuid[32] = {};
    int status = search.getInfo(agent, hsaDeviceType, &type);
    if (status == 0 && type == hsaGpu) {
        status = search.getInfo(agent, hsaUuid, uuid);
        search.uuids.emplace_back(uuid);
    }
    return status;
}

// Of all the cards, in order. AMD's OpenCL does not tell them, but it has started the runtime beneath it,
// which does. Empty if that fails.
Names readUuids() {
    void *runtime = dlopen("libhsa-runtime64.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (runtime == nullptr)
        return {};
    UuidSearch search{reinterpret_cast<decltype(search.getInfo)>(dlsym(runtime, "hsa_agent_get_info")), {}};
    const auto iterate =
        reinterpret_cast<int (*)(decltype(&noteUuid), void *)>(dlsym(runtime, "hsa_iterate_agents"));
    const bool isRead = iterate != nullptr && search.getInfo != nullptr && iterate(noteUuid, &search) == 0;
    dlclose(runtime);
    return isRead ? search.uuids : Names();
}

bool isIndex(const std::string &word, size_t count) {
    const size_t index = std::strtoul(word.c_str(), nullptr, 10);
    return index < count && word == std::to_string(index);
}

// The cards in a variable, each by its index, or by its UUID if that cannot be looked up. As in the runtime,
// a UUID may be cut short, a repeat is skipped, and the list ends at the first entry that is no card.
Names listCards(const std::string &variable, const Names &uuids, size_t count) {
    Names cards;
    std::istringstream words(variable);
    for (std::string word; std::getline(words, word, ',');) {
        const bool isUuid = word.rfind("GPU-", 0) == 0;
        const auto match = std::find_if(uuids.begin(), uuids.end(), [&](const std::string &uuid) {
            return isUuid && uuid.rfind(word, 0) == 0;
        });
        if (match != uuids.end())
            word = std::to_string(match - uuids.begin());
        if (!isIndex(word, count) && !(isUuid && uuids.empty()))
            break;
        if (std::find(cards.begin(), cards.end(), word) == cards.end())
            cards.push_back(word);
    }
    return cards;
}

} // namespace

Cards findAmdCards(const std::string &requested, size_t gpuCount) {
    // A variable that is set but empty hides every card.
    const std::string name =
        std::getenv("HIP_VISIBLE_DEVICES") != nullptr ? "HIP_VISIBLE_DEVICES" : "CUDA_VISIBLE_DEVICES";
    const char *forHip = std::getenv(name.c_str()), *forOpenCL = std::getenv("GPU_DEVICE_ORDINAL");
    if (forHip == nullptr && (forOpenCL == nullptr || requested.empty()))
        return {requested, ""};

    const Names uuids = readUuids();
    const size_t count = forOpenCL == nullptr ? gpuCount : uuids.empty() ? SIZE_MAX : uuids.size();
    const Names hips = listCards(forHip == nullptr ? "" : forHip, uuids, count);
    const Names openCLs = listCards(forOpenCL == nullptr ? "" : forOpenCL, uuids, count);

    const std::string shortage = ", but " + name + " lists " + std::to_string(hips.size()) + " of the cards";
    std::string indices, list = requested.empty() ? "0" : requested;
    std::replace(list.begin(), list.end(), ',', ' ');
    std::istringstream words(list);
    for (std::string card; words >> card;) {
        if (forHip != nullptr && !isIndex(card, hips.size()))
            return {"", "DeviceIndex is " + card.append(shortage)};
        if (forHip != nullptr)
            card = hips[std::stoul(card)];
        const auto place = std::find(openCLs.begin(), openCLs.end(), card);
        if (forOpenCL != nullptr && place == openCLs.end())
            return {"", "GPU_DEVICE_ORDINAL hides card " + card + " from OpenCL"};
        if (forOpenCL == nullptr && !isIndex(card, count))
            return {"", "OpenCL cannot tell which card is " + card};
        indices += (indices.empty() ? "" : ",") +
                   (forOpenCL == nullptr ? card : std::to_string(place - openCLs.begin()));
    }
    return {indices, ""};
}

} // namespace clusterpair
