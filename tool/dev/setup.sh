# shellcheck shell=bash
# What ./dev needs to get a machine ready.

# shellcheck disable=SC2034  # ./dev reads it.
build_packages=(cmake ninja-build python3 clang-19 lld-19 llvm-19-dev libclang-19-dev libclang-cpp19-dev
  libeigen3-dev libcli11-dev libminizip-dev libxxhash-dev nlohmann-json3-dev zlib1g-dev)
# shellcheck disable=SC2034
test_packages=(catch2 libboost-context-dev libdlpack-dev libjpeg-dev libopenmpi-dev libpcre2-dev libpng-dev openmpi-bin)
# Compiled graphs are also tested on the architecture that this machine is not.
if [[ $(uname -m) == aarch64 ]]; then
  cross_packages=(gcc-x86-64-linux-gnu libc6-dev-amd64-cross)
else
  cross_packages=(gcc-aarch64-linux-gnu libc6-dev-arm64-cross)
fi
cross_packages+=(qemu-user)
# shellcheck disable=SC2034
python_packages=(pybind11-dev python3-dev python3-numpy)
# shellcheck disable=SC2034
csmith_packages=(csmith libcsmith-dev)

step() { printf '==> %s\n' "$1" >&2; }

# Runs a command, and shows its output only if it fails.
quietly() {
  local output status=0
  output=$("$@" 2>&1) || status=$?
  ((status == 0)) || printf '%s\n' "$output" >&2
  return "$status"
}

need_packages() {
  if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
    printf 'This system has no apt. Make sure that it has its equivalents of these Debian packages:\n  %s\n' "$*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  step "Installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  # One unreachable source fails the update, though the others may have all that we need.
  "${as_root[@]}" apt-get update -qq || true
  if ! "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -q --no-install-recommends "${missing[@]}"; then
    printf 'dev: could not install the packages. Install them as root, then run this again:\n  apt-get install %s\n' \
      "${missing[*]}" >&2
    return 1
  fi
}

# unpack_packages ARCHITECTURE FOLDER PACKAGE...: for another architecture, without adding that to the system's apt.
unpack_packages() {
  local folder=$2 package
  [[ ! -e $folder/unpacked ]] || return 0
  local apt=(apt-get -qq -o "APT::Architecture=$1" -o "APT::Architectures=$1" -o "Dir::State::Lists=$folder/lists"
    -o "Dir::Cache=$folder/cache" -o Dir::State::status=/dev/null)
  step "Unpacking ${*:3} for $1"
  mkdir -p "$folder/lists/partial"
  quietly "${apt[@]}" update
  (cd "$folder" && quietly "${apt[@]}" download "${@:3}")
  for package in "$folder"/*.deb; do dpkg-deb --extract "$package" "$folder"; done
  touch "$folder/unpacked"
}

# need_python_packages VENV PIP_ARGUMENT...
need_python_packages() {
  local venv=$1
  shift
  [[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
  if ! "$venv/bin/pip" install --no-index --disable-pip-version-check "$@" >/dev/null 2>&1; then
    step "Installing Python packages in $venv"
    "$venv/bin/pip" install --disable-pip-version-check "$@"
  fi
}

# need_benchmark_python VENV REQUIREMENTS FLAG...: installs NumPy, and each framework that the flags leave among the
# peers and that has no Python of its own (TF_PYTHON or --tf-python, and so on).
need_benchmark_python() {
  local venv=$1 requirements=$2 names=numpy peer variable wanted
  shift 2
  for peer in tf jax torch; do
    variable=${peer^^}_PYTHON
    [[ -z ${!variable-} && " $* " != *" --$peer-python"* ]] || continue
    [[ " $* " != *" --peers"* || " $* " == *[\ =]"$peer"[\ -]* ]] || continue
    [[ " $* " != *" --help "* && " $* " != *" -h "* ]] || continue
    names+="|${peer/tf/tensorflow}"
  done
  mapfile -t wanted < <(grep -E "^($names)" "$requirements")
  need_python_packages "$venv" "${wanted[@]}"
}
