# shellcheck shell=bash
# What the checks of programs outside the tree share. They work in a temporary folder, with a space in its name.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
temporary=$(mktemp -d)
trap 'rm -rf "$temporary"' EXIT
work="$temporary/a stranger"
mkdir "$work"
cd "$work" || exit
unset LD_LIBRARY_PATH PKG_CONFIG_PATH
export CMAKE_GENERATOR=Ninja CMAKE_EXPORT_COMPILE_COMMANDS=ON XDG_DATA_HOME=$work/data

fail() {
    echo "${0##*/}: $*" >&2
    exit 1
}

# quietly COMMAND...: shows its output only if it fails or CMake warns.
quietly() {
    "$@" >"$work/log" 2>&1 && ! grep -q '^CMake.* Warning' "$work/log" && return
    cat "$work/log" >&2
    fail "failed: $*"
}

# refuses TEXT COMMAND...: it fails, and says TEXT.
refuses() {
    ! "${@:2}" >"$work/log" 2>&1 || fail "should have failed: ${*:2}"
    tr -s ' \n' ' ' <"$work/log" | grep -qF -- "$1" && return
    cat "$work/log" >&2
    fail "should have said '$1': ${*:2}"
}

copy_consumers() {
    cp -R "$root/cmake/tests/core" "$root/cmake/tests/game" .
    cp "$root/examples/hello/main.c" core
}

# check_flags BUILD FILE [FLAG]: the consumer's FILE gets what determinism needs, and no warning flag but FLAG.
check_flags() {
    local command
    command=$(grep "\"command\".*/$2" "$1/compile_commands.json")
    [[ $command == *-ffp-contract=off* && $command != *-mavx* &&
        $(tr ' ' '\n' <<<"$command" | grep '^-W') == "${3:-}" ]] || fail "wrong flags for $2: $command"
}

# check_core_alone BUILD CMAKE_OPTION...: with no C++ compiler and no pkg-config.
check_core_alone() {
    quietly env CXX=/bin/false cmake -S core -B "$@" -DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON --no-warn-unused-cli
    quietly cmake --build "$1"
    check_flags "$1" core/main.c
    [[ $("$1/hello") == *'rolled back: 50 hp' ]] || fail "$1/hello gave the wrong answer"
    ! ldd "$1/hello" | grep -vE 'linux-vdso|ld-linux|lib[cm]\.so' || fail "$1/hello loads the libraries above"
}

# Prints the outcome of two seconds of a game.
play() { "$1" --frames 120 --json "${@:2}"; }

# Names and messages of the engine's side and of the host's, since a shipped program has no symbols.
hot_reload='sg_(reload|dev|watcher)_|edited files wait|the edit cannot take over'
check_no_hot_reload() { ! grep -rlE "$hot_reload" "$1" || fail "the files above hold hot reload"; }

# check_bundle FOLDER PROGRAM: it loads its own libraries, has their licences, and has no debug tools or hot reload.
check_bundle() {
    local folder libraries file name
    folder=$(realpath "$1")
    libraries=$(ldd "$folder/$2")
    for name in jansson yaml stb xxhash SDL2 openal sndfile vorbis; do
        grep -F "lib$name" <<<"$libraries" | grep -qF "=> $folder/lib/" || fail "$2 does not load its own lib$name"
    done
    ! grep 'not found' <<<"$libraries" || fail "$2 lacks the libraries above"
    for file in "$folder"/lib/* SAGE Jolt cgltf cglm DejaVuSans; do
        name=${file##*/}
        [[ $name == libsage_* || -s $folder/licenses/${name%%.*}.txt ]] ||
            fail "$1 has no licence for $name"
    done
    ! grep -rlF -e "$root" -e "$(realpath "$root/.deps")" -e "$work" "$folder" ||
        fail "the files above name a folder of this machine"
    check_no_hot_reload "$folder"
    refuses "need a build with the debug tools" play "$folder/$2" --headless --console help
}
