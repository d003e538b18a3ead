#!/usr/bin/env bash
# What `sage new` writes and refuses. scripts/manual/tutorial.py builds and plays the result.
set -euo pipefail
trap 'echo "line $LINENO failed: $BASH_COMMAND" >&2' ERR

folder=$(realpath "$(mktemp -d)")
trap 'rm -r "$folder"' EXIT
prefix="$folder/the prefix"
mkdir -p "$prefix/bin" "$prefix/share/sage" "$folder/work"
cp "$SAGE_BIN/sage" "$prefix/bin/"
ln -s "$prefix/bin/sage" "$folder/sage"
sage=$folder/sage
cd "$folder/work"

# refused CODE MESSAGE ARGUMENT...: and nothing is made or lost.
refused() {
    local before output code=0
    before=$(find . | sort)
    output=$("$sage" new "${@:3}" 2>&1) || code=$?
    [[ $code == "$1" && $output == *"$2"* && $(find . | sort) == "$before" ]] && return
    echo "sage new ${*:3}: exit $code, $output" >&2
    return 1
}

# named ARGUMENT TARGET TITLE_IN_C TITLE_IN_HTML
named() {
    "$sage" new -- "$1" >/dev/null
    grep -qxF "sage_add_game($2 APP game_app)" "./$1/CMakeLists.txt"
    grep -qxF "GAME := $2" "./$1/Makefile"
    grep -qF ".name = \"$3\"," "./$1/src/game.c"
    grep -qF "<title>${4:-$3}</title>" "./$1/web/index.html"
}

refused 1 "needs an installed SAGE" game
cp -r "$SAGE_SOURCE/templates/starter" "$prefix/share/sage/"

"$sage" new "Starter Game" >/dev/null
[[ $(readlink "Starter Game/.sage") == "$prefix" ]]
sed -i 's/starter-game/starter/g' "Starter Game"/{CMakeLists.txt,Makefile,web/*.*}
diff -r --exclude .sage "$SAGE_SOURCE/templates/starter" "Starter Game"

named my-game my-game my-game
named "My  Big_Game!/" my-big-game "My  Big_Game!" "My  Big&#95;Game!"
named 2048 2048 2048
named "Café Ünïcode" cafe-unicode "Café Ünïcode"
named 游戏 game 游戏
named -dashed- dashed -dashed-
named Test test-game Test
named M m-game M
named generated generated-game generated
named "Zoe's &lt (1)" zoe-s-lt-1 "Zoe's &lt (1)" "Zoe's &#38;lt (1)"
named new/parents//deep/. deep deep
long=$(printf 'x%.0s' {1..255})
named "$long" "${long:0:40}" "$long"
mkdir Here
(cd Here && named . here Here)
mkdir -p cloned/.git
named cloned cloned cloned
[[ -d cloned/.git ]]

refused 1 'is not empty: it holds "' Here
mkdir hidden && touch hidden/.keep
refused 1 'it holds ".keep"' hidden
refused 1 "Not a directory" hidden/.keep
refused 1 "Not a directory" hidden/.keep/game
refused 1 "too long" "made/${long}x"
refused 1 "with ';' in it" "made/a;b/game"
refused 1 "with '\"' in it" 'say "hi"'
refused 1 "one line of UTF-8" $'made/two\nlines'
refused 1 "one line of UTF-8" $'caf\xe9'
refused 2 "in quotes" my game
refused 2 "give one DIR"
refused 2 "give one DIR" ""
refused 2 'unknown option "--force"' --force game

cp -r "$SAGE_SOURCE/templates/typescript" "$prefix/share/sage/"
refused 1 "without its web parts" --typescript made/game
mkdir "$prefix/share/sage/npm"
for name in core runtime vue; do printf 'starter\0%s' "$name" >"$prefix/share/sage/npm/sage-c-$name.tgz"; done
"$sage" new --typescript "Zoe's &lt (2)" | grep -qF "npm run dev"
grep -qF '"name": "zoe-s-lt-2",' "Zoe's &lt (2)/package.json"
grep -qF "<title>Zoe's &#38;lt (2)</title>" "Zoe's &lt (2)/index.html"
diff -r "$prefix/share/sage/npm" "Zoe's &lt (2)/vendor"
[[ -z $(find "Zoe's &lt (2)" -type l) ]]
refused 1 'is not empty: it holds "' Here --typescript

# Writes that fail part of the way through.
mkdir empty
(ulimit -f 2 && refused 1 "File too large" made/game && refused 1 "File too large" empty)
