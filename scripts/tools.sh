# Sourced by the test, lint and benchmark scripts. All that they install goes into .tools/.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
tools=${HEADRACE_TOOLS:-$root/.tools}
mkdir -p "$tools/bin"
export PATH="$tools/bin:$PATH"
cd "$root"

# use_python PACKAGE... activates the project's virtual environment, with the packages in it.
use_python() {
	[ -x "$tools/venv/bin/python" ] || python3 -m venv "$tools/venv"
	export PATH="$tools/venv/bin:$PATH"
	[ $# -eq 0 ] || python -m pip install --quiet --disable-pip-version-check "$@"
}

# use_headrace builds the command and the step builders, and makes the Python package importable.
use_headrace() {
	export HEADRACE_BINARY=$root/python/headrace/bin/headrace PYTHONPATH=$root/python
	go build -buildvcs=false -ldflags='-s -w' -o "$HEADRACE_BINARY" ./cmd/headrace
	go run ./internal/host/builders
}

# use_node_tools installs the tools of package.json, unless they are current.
use_node_tools() {
	[ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
}

# use_app_tools installs what the browser app is built from, unless that is current.
use_app_tools() {
	(cd web && use_node_tools)
}

# use_node builds the Node.js package and the WebAssembly engine into node/dist.
use_node() {
	use_node_tools
	node node/build.js
}

# use_vgi_peers installs DuckDB, its VGI extension and the TypeScript SDK, unless they are current.
use_vgi_peers() { (cd internal/vgi/peers && use_node_tools); }

# use_chromium installs Debian's Chromium, unless there is one on the path or in $CHROMIUM.
use_chromium() {
	if [ -z "${CHROMIUM:-}" ] && ! command -v chromium >/dev/null; then
		apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium >/dev/null
	fi
}

# use_java installs Debian's Java, unless there is one on the path.
use_java() {
	if ! command -v java >/dev/null; then
		apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends default-jre-headless >/dev/null
	fi
}

# run_parts FOLDER [NAME...] runs the folder's scripts, or only those named, and stops at a failure.
run_parts() {
	local folder=$1 part name
	shift
	# Under these flags the command, the C library and copies of the tree share what Go has compiled.
	[ "$(go env GOOS)" != linux ] || export GOFLAGS="-trimpath -buildmode=pie -gcflags=all=-dwarf=false"
	for part in "$folder"/*; do
		name=${part##*/[0-9][0-9]-}
		if [ $# -eq 0 ] || [[ " $* " == *" $name "* ]]; then
			echo "== ${folder##*/} $name (at ${SECONDS}s)"
			bash -euo pipefail -c 'source scripts/tools.sh; source "$0"' "$part"
		fi
	done
}
