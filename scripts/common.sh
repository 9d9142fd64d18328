# shellcheck shell=bash
# Set-up that the scripts share. Source it; it leaves the current folder alone.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$(realpath --canonicalize-missing "${TREEPROF_BUILD:-$root/build}")
tools=$(realpath --canonicalize-missing "${TREEPROF_TOOLS:-$root/.cache}")
export TREEPROF_BUILD=$build TREEPROF_TOOLS=$tools

# Debian's own, which sees the modules that apt installs.
export PYTHON=/usr/bin/python3

say() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
}

die() {
    say "$@"
    exit 2
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        die "sudo is missing; run this as root, then try again: $*"
    fi
}

# Installs the Debian packages named in the given lists, if any is missing.
install_packages() {
    local wanted installed absent
    wanted=$(awk '{ sub(/#.*/, "") } NF { print $1 }' "$@" | sort -u)
    if ! command -v apt-get >/dev/null; then
        say "no apt-get here; assuming that you have the equivalents of: ${wanted//$'\n'/ }"
        return
    fi
    installed=$(dpkg-query --show --showformat '${db:Status-Status} ${Package} ${Provides}\n' |
        sed -n 's/^installed //p' | tr -s ', ' '\n' | sort -u)
    mapfile -t absent < <(comm -23 <(echo "$wanted") <(echo "$installed"))
    ((${#absent[@]})) || return 0
    say "installing ${absent[*]}"
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600)
    as_root "${apt[@]}" update >&2 || say "apt-get update failed; trying the lists at hand"
    as_root "${apt[@]}" install --yes --no-install-recommends "${absent[@]}" >&2
}

# Runs tests/packages/AREA.sh files. A test that then lacks its tool says so itself.
install_tools() {
    local installer
    mkdir -p "$tools"
    for installer in "$@"; do
        [[ -f $installer ]] || continue
        bash "$installer" "$tools" >&2 || say "${installer#"$root"/} failed; going on without it"
    done
}

install_for_tests() {
    install_packages "$root/scripts/packages.txt" "$root"/tests/packages/*.txt || return
    install_tools "$root"/tests/packages/*.sh
}

# Shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) && return
    printf '%s\n' "$output" >&2
    return 1
}

# configure FOLDER [MESON OPTIONS]
configure() {
    local options=()
    [[ -f $1/build.ninja ]] && options=(--reconfigure)
    [[ -f $tools/ittapi/lib/libittnotify.a ]] && options+=("-Dittapi=$tools/ittapi")
    quietly meson setup "${options[@]}" "${@:2}" "$1" "$root"
}

build_product() {
    say "building in $build"
    configure "$build" && quietly ninja -C "$build"
}

# stage NAME COMMAND... adds the command's times to the file $STAGE_TIMES, if there is one.
stage() {
    local TIMEFORMAT=$'%0R s\t%0U s user\t%0S s system\t'$1
    { time "${@:2}" 2>&3 3>&-; } 3>&2 2>>"${STAGE_TIMES:-/dev/null}"
}
