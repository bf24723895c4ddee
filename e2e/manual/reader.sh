# What a reader does between a page's commands. The page follows this in the same shell.
set -euo pipefail

# A reader runs a server in another terminal, and stops it before starting the next.
server=
stop_server() {
  if [ -n "$server" ]; then
    kill "$server"
    wait "$server"
    server=
  fi
}
trap stop_server EXIT

roundtable() {
  case $1 in
    serve)
      stop_server
      env roundtable "$@" &
      server=$!
      until curl --silent --fail --output /dev/null "http://$ROUNDTABLE_LISTEN/readyz"; do
        kill -0 "$server"
        sleep 0.05
      done
      ;;
    init)
      # The templates name a local model, and the scripted one stands in for it.
      env roundtable "$@"
      find . -name '*.yaml' -exec sed -i.bak -e "s|{provider: ollama, model: qwen3}|{provider: ollama, model: qwen3, base_url: '$MODEL'}|" \
        -e "s|http://localhost:11434/v1|$MODEL|" {} +
      ;;
    *) env roundtable "$@" ;;
  esac
}

# latest FIELD prints a field of the newest run, and makes one if the page has not.
latest() {
  [ "$(roundtable runs list --json | jq '.runs | length')" != 0 ] ||
    roundtable ask "What caused the outage?" --docs examples/documents --model offline >&2
  roundtable runs list --json | jq -er ".runs[0].$1"
}

# approval prints the id of a new call that waits for a person.
approval() {
  roundtable ask "Write it down." --team "$WRITERS" --json | jq -er '.approvals[0].id'
}
