#pragma once
#pragma GCC system_header

namespace vendor {
inline float gain = 2;
inline float* const gain_pointer = &gain;
struct Settings {
  Settings() : offset(static_cast<int>(gain)) {}
  int offset;
};
inline const Settings settings;
}  // namespace vendor
