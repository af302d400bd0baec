#!/usr/bin/env bash
# Builds release files: packaging/build.sh deb|tar ARCH...
#
# It needs Go, and dpkg-deb for a package. The environment may set VERSION,
# DIST (where the files go), MAINTAINER, and BINARY (one to pack as it is).
set -euo pipefail
cd "$(dirname "$0")/.."
umask 022

format=$1
shift
dist=${DIST:-dist}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# A version that Debian sorts in the order of the commits.
describe() {
	if tag=$(git describe --tags --match 'v[0-9]*' 2>/dev/null); then
		sed -E 's/^v//; s/-([0-9]+)-g/+\1.g/; s/-/~/g' <<<"$tag"
	else
		TZ=UTC git log -1 --date=format-local:%Y%m%d%H%M%S --format=0.0.0+%cd.g%h 2>/dev/null || echo 0.0.0
	fi
}
version=${VERSION:-$(describe)}
export SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || date +%s)}

# compile ARCH prints the path of a static binary.
compile() {
	if [ -z "${BINARY:-}" ] && [ ! -e "$work/$1.bin" ]; then
		CGO_ENABLED=0 GOOS=linux GOARCH=$1 go build -trimpath -buildvcs=false \
			-ldflags "-s -w -X main.version=$version" -o "$work/$1.bin" ./cmd/bayesmilter || return
	fi
	echo "${BINARY:-$work/$1.bin}"
}

# share makes the files that are the same on every architecture.
share() {
	local to=$work/share native
	native=$(compile "$(go env GOHOSTARCH)")
	mkdir -p "$to"/{man/man1,bash-completion/completions,zsh/vendor-completions,fish/vendor_completions.d,doc/bayesmilter,bayesmilter}
	"$native" completion bash >"$to/bash-completion/completions/bayesmilter"
	"$native" completion zsh >"$to/zsh/vendor-completions/_bayesmilter"
	"$native" completion fish >"$to/fish/vendor_completions.d/bayesmilter.fish"
	{
		sed "s/@VERSION@/$version/" packaging/man/head.md
		"$native" reference | sed 's/^## .*/\U&/'
		cat packaging/man/tail.md
	} | go tool go-md2man | gzip -9n >"$to/man/man1/bayesmilter.1.gz"
	packaging/notices.sh >"$to/doc/bayesmilter/THIRD-PARTY-NOTICES"
	find . -maxdepth 1 \( -name 'README*' -o -name CHANGELOG.md -o -name 'LICENSE*' -o -name docs \) -exec cp -R {} "$to/doc/bayesmilter" \;
	cp -R configs/. "$to/bayesmilter"
}

# stage ARCH PREFIX LIB lays out the binary and the shared files under PREFIX,
# and systemd's files under LIB.
stage() {
	local binary
	binary=$(compile "$1")
	install -D "$binary" "$2/bin/bayesmilter"
	cp -R "$work/share" "$2"
	chmod -R u+w,go-w,a+rX "$2/share"
	install -D -m 644 -t "$3/systemd/system" systemd/*.service systemd/*.socket systemd/*.timer
	install -D -t "$3/systemd/system-generators" systemd/bayesmilter-generator
	install -D -m 644 systemd/bayesmilter.sysusers "$2/lib/sysusers.d/bayesmilter.conf"
}

deb() {
	local root=$work/deb-$1 units file
	stage "$1" "$root/usr" "$root/lib"
	install -D -m 644 configs/bayesmilter.toml "$root/etc/bayesmilter/bayesmilter.toml"
	ln -s THIRD-PARTY-NOTICES "$root/usr/share/doc/bayesmilter/copyright"
	units=$(cd systemd && grep -l '^\[Install\]' -- * | xargs)
	mkdir "$root/DEBIAN"
	for file in packaging/debian/*; do
		sed -e "s/@VERSION@/$version/; s/@ARCH@/$1/; s/@UNITS@/$units/; s/@SIZE@/$(du -sk "$root" | cut -f1)/" \
			-e "s/@MAINTAINER@/${MAINTAINER:-bayesmilter <root@localhost>}/" "$file" >"$root/DEBIAN/${file##*/}"
	done
	chmod 755 "$root"/DEBIAN/{postinst,prerm,postrm}
	(cd "$root" && find lib usr -type f | sort | xargs md5sum >DEBIAN/md5sums)
	rm -f "$dist"/bayesmilter_*_"$1".deb
	dpkg-deb --root-owner-group -Zgzip --build "$root" "$dist/bayesmilter_${version}_$1.deb" >/dev/null
	echo "$dist/bayesmilter_${version}_$1.deb"
}

# A tarball is laid out to be unpacked into /usr/local.
tarball() {
	local name=bayesmilter-$version-linux-$1
	stage "$1" "$work/$name" "$work/$name/lib"
	sed -i 's#/usr/bin/bayesmilter#/usr/local/bin/bayesmilter#' "$work/$name"/lib/systemd/*/*
	mv "$work/$name"/share/zsh/{vendor-completions,site-functions}
	rm -f "$dist"/bayesmilter-*-linux-"$1".tar.gz
	tar -C "$work" --owner=0 --group=0 --numeric-owner --sort=name --mtime="@$SOURCE_DATE_EPOCH" -c "$name" | gzip -n >"$dist/$name.tar.gz"
	echo "$dist/$name.tar.gz"
}

mkdir -p "$dist"
share
for arch; do
	case $format in
	deb) deb "$arch" ;;
	tar) tarball "$arch" ;;
	*) echo "usage: $0 deb|tar ARCH..." >&2 && exit 2 ;;
	esac
done
