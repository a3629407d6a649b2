#pragma once

#include <vector>

namespace squash {

// Returns 0 on a machine with no driver too.
int DeviceCount();

// Throws std::runtime_error if the GPU fails.
std::vector<float> Softsign(std::vector<float> values);

std::vector<float> SoftsignOnHost(std::vector<float> values);

}  // namespace squash
