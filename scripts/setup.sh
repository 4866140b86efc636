# shellcheck shell=bash
# Sourced by the other scripts: installs the system packages that they need.

# Any Vulkan driver will do. Mesa's includes llvmpipe, which needs no GPU.
run_packages=(gcc libc6-dev libvulkan1 libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1)
if ! compgen -G '/usr/share/vulkan/icd.d/*.json' >/dev/null && ! compgen -G '/etc/vulkan/icd.d/*.json' >/dev/null; then
  run_packages+=(mesa-vulkan-drivers)
fi

# need PACKAGE...: installs those that are missing. Elsewhere than Debian it only names them.
need() {
  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    echo "This needs your system's equivalents of these Debian packages: $*" >&2
    return
  fi
  local package
  local -a missing=() as_root=()
  for package in "$@"; do
    dpkg-query -W -f='${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" >&2
}
