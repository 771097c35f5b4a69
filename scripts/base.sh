# shellcheck shell=bash
# What ./scalims and ./check share. They set $checkout before they read this file.

build=${checkout:?}/build

# Java takes the encoding of arguments and file names from the locale.
export LC_ALL=C.UTF-8

say() { printf 'scalims: %s\n' "$*" >&2; }

fail() {
  say "$@"
  exit 1
}

is_root() { ((EUID == 0)); }

has() { command -v "$1" >/dev/null; }

# Gives what root has built to the checkout's owner, who could otherwise not build again.
hand_back() {
  local path
  if is_root && [[ ! -O $checkout ]]; then
    for path in "$build" "$checkout"/{.cache,target,*/target,*/.jqwik-database}; do
      [[ ! -e $path ]] || chown -RhP --from=0 --reference="$checkout" -- "$path"
    done
  fi
}

# Runs a command in a subshell while no other run installs or builds in this checkout. The lock is
# on the directory itself, so there is no lock file for one user to own.
exclusively() (
  mkdir -p -- "$build" 2>/dev/null || true
  [[ -w $build ]] || fail "cannot write to $build: run this once as the checkout's owner or with sudo"
  trap hand_back EXIT
  exec 9<"$build"
  if ! flock --nonblock 9; then
    say "waiting for another build in this checkout"
    flock 9
  fi
  "$@" </dev/null 9<&-
)

# logged NAME COMMAND...: keeps the command's output in build/NAME.log, and shows it on failure.
logged() {
  local log=$build/$1.log
  shift
  rm -f -- "$log"
  if ! "$@" >"$log" 2>&1; then
    tail -n 30 -- "$log" >&2
    fail "that failed; the whole output is in $log"
  fi
}
