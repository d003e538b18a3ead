#!/usr/bin/env bash
# The server and bots as processes: two rooms play on two threads, and SIGTERM ends it all in good order.
set -euo pipefail
work=$(mktemp -d)
trap 'jobs -p | xargs -r kill 2>/dev/null; rm -rf "$work"' EXIT
cd "$work"
export XDG_DATA_HOME=$work

# until_true COMMAND...
until_true() {
    for _ in {1..1200}; do
        "$@" && return
        sleep 0.1
    done
    tail ./*.txt >&2
    return 1
}

# exits CODE TEXT COMMAND...
exits() {
    local code=0
    "${@:3}" >said.txt 2>&1 || code=$?
    ((code == $1)) && grep -qF -- "$2" said.txt && return
    echo "$* gave $code: $(<said.txt)" >&2
    return 1
}

server=$SAGE_BIN/arena-server
exits 0 --seconds "$server" --help
exits 2 '--port takes a whole number from 0 to 65535, not "x"' "$server" --port x
exits 2 'Try "arena-server --help"' "$server" --colour
exits 2 'no IP address' "$server" --address nowhere

"$server" --port 0 --status-port 0 --threads 2 --seconds 3 --timeout 60 --token key >server.txt 2>log.txt &
server_id=$!
until_true grep -q status server.txt
[[ $(<server.txt) =~ enet\":\ ([0-9]+).*websocket\":\ ([0-9]+) ]]
udp=127.0.0.1:${BASH_REMATCH[1]} websocket=ws://127.0.0.1:${BASH_REMATCH[2]}
exits 1 'cannot listen on UDP' "$server" --port "${udp#*:}" --status-port 0

bot=("$SAGE_BIN/arena" --bot --headless)
exits 1 "not this server's token" "${bot[@]}" --server "$udp" --token guess
bots=()
for room in north south; do
    for address in "$udp" "$websocket"; do
        "${bot[@]}" --server "$address" --token key --room $room >"bot-$room-${#bots[@]}.txt" 2>&1 &
        bots+=($!)
    done
done
for log in bot-north-{0,1}.txt bot-south-{2,3}.txt; do
    until_true grep -q '^result' "$log"
    until_true grep -qxF "$(grep -m 1 '^result' "$log") in room ${log:4:5}" server.txt
done

kill -TERM "$server_id"
wait "$server_id" || { cat log.txt; exit 1; }
for id in "${bots[@]}"; do wait "$id" && exit 1; done
(($(grep -l 'the server has stopped' bot-*.txt | wc -l) == 4))
