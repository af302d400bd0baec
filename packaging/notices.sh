#!/usr/bin/env bash
# Prints the licence of everything in the binary that is not our own: the data
# that NOTICE files credit, Go, and each module that is linked in.
set -euo pipefail
cd "$(dirname "$0")/.."

heading() { printf '\n%s\n%s\n%s\n\n' "$rule" "$1" "$rule"; }
rule=$(printf '=%.0s' {1..78})

echo "bayesmilter contains the following work of others."
find . -name NOTICE -not -path './.*' | sort | while read -r file; do
	heading "Data in $(dirname "${file#./}")"
	cat "$file"
done

heading "Go $(go env GOVERSION)"
# Debian's Go keeps its licence with the package's documents.
cat "$(go env GOROOT)/LICENSE" 2>/dev/null || cat "/usr/share/doc/golang-$(go env GOVERSION | cut -c3- | cut -d. -f1,2)-go/copyright"

for arch in amd64 arm64; do
	GOOS=linux GOARCH=$arch CGO_ENABLED=0 go list -deps \
		-f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}} {{.Dir}}{{end}}{{end}}' ./cmd/bayesmilter
done | sort -u | while read -r module version dir; do
	files=$(find "$dir" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) | sort)
	[ -n "$files" ] || { echo "$module has no licence file" >&2 && exit 1; }
	while read -r file; do
		heading "$module $version: ${file##*/}"
		cat "$file"
	done <<<"$files"
done
