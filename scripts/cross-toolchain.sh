# shellcheck shell=bash
# Sourced by the scripts that build for another target.

# use_cross_toolchain TARGET...: makes `cargo` in this shell able to build for each TARGET.
#
# It adds the targets with rustup. If that fails, or CROSS_TOOLCHAIN is `conda`, it installs
# conda-forge's compiler with micromamba and puts it first on PATH. Pass "${cross_cargo_flags[@]}" to
# each cargo command that compiles. Call it in a subshell to keep the default compiler for later commands.
use_cross_toolchain() {
  # shellcheck disable=SC2034 # Read by the sourcing script.
  cross_cargo_flags=()
  if [[ ${CROSS_TOOLCHAIN:-} != conda ]] && { has_rust_targets "$@" || rustup target add "$@" >&2; }; then
    return
  fi
  if ! command -v micromamba >/dev/null; then
    echo "Cannot install the Rust standard library for $*: rustup failed, and micromamba is not on PATH." >&2
    return 1
  fi

  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/costgraph/cross-toolchain
  export PATH=$prefix/bin:$PATH
  if [[ ! -x $prefix/bin/rustc ]] || ! has_rust_targets "$@"; then
    local command=create
    [[ ! -d $prefix/conda-meta ]] || command=install
    micromamba "$command" --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
      rust "${@/#/rust-std-}" >&2 || return
  fi

  # conda-forge's compiler can be older than the workspace's rust-version. Enable the library features
  # that were stabilised since, so that the source needs no conditional attributes.
  # shellcheck disable=SC2034
  cross_cargo_flags=(--ignore-rust-version)
  export RUSTC_BOOTSTRAP=1
  local features=int_format_into,string_from_utf8_lossy_owned
  export RUSTFLAGS="${RUSTFLAGS:-} -Zcrate-attr=feature($features) -Astable_features -Aunused_features -Aduplicate_features"
}

# add_rust_source: installs the source of the standard library, for `cargo -Zbuild-std`. Call it after
# use_cross_toolchain.
add_rust_source() {
  local sysroot
  sysroot=$(rustc --print sysroot)
  if [[ -d $sysroot/lib/rustlib/src/rust/library ]]; then
    return
  elif [[ -d $sysroot/conda-meta ]]; then
    micromamba install --yes --quiet --prefix "$sysroot" --override-channels --channel conda-forge rust-src >&2
  else
    rustup component add rust-src >&2
  fi
}

# has_rust_targets TARGET...: whether `rustc` has the standard library for each TARGET.
has_rust_targets() {
  local target
  for target in "$@"; do
    [[ -d $(rustc --print target-libdir --target "$target") ]] || return
  done
}
