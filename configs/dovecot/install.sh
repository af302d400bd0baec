#!/bin/sh
# Usage: install.sh [-u MAIL_USER] [-j SPAM_FOLDER] [-c DOVECOT_CONFIG_DIR]
#
# Adds the files beside this script to Dovecot 2.3 or 2.4, and keeps the site's
# own Sieve settings. If Dovecot would not start with them, its config is put
# back as it was. Restart Dovecot afterwards.
set -eu
umask 022

fail() {
	echo "install.sh: $*" >&2
	exit 1
}

user=vmail junk=Junk etc=/etc/dovecot
while getopts u:j:c: option; do
	case $option in
	u) user=$OPTARG ;;
	j) junk=$OPTARG ;;
	c) etc=$OPTARG ;;
	*) exit 2 ;;
	esac
done
from=$(dirname "$0") scripts=$etc/bayesmilter conf=$etc/conf.d/95-bayesmilter.conf
id "$user" >/dev/null || fail "name the user that owns the mail with -u"
case $junk in *[\\\"\|\&]*) fail "a folder with \\, \", | or & in its name has to be set by hand" ;; esac
command -v sievec >/dev/null || fail "Sieve is missing: apt install dovecot-sieve"

# What was there before, even for an older Dovecot, comes back after a failure.
before=$(mktemp -d)
[ ! -e "$conf" ] || mv "$conf" "$before/"
[ ! -e "$scripts" ] || cp -Rp "$scripts" "$before/"
restore() {
	rm -rf "$conf" "$scripts"
	[ ! -e "$before/${conf##*/}" ] || mv "$before/${conf##*/}" "$conf"
	[ ! -e "$before/bayesmilter" ] || mv "$before/bayesmilter" "$scripts"
	rmdir "$before"
	echo "install.sh: Dovecot's config is as it was" >&2
}
trap restore EXIT
trap 'exit 1' HUP INT TERM

site=$(doveconf -c "$etc/dovecot.conf" -n)
setting() { printf '%s\n' "$site" | sed -n "s/^ *$1 = //p" | head -n 1; }
case $(setting sieve_pipe_socket_dir) in
'' | .) ;;
*) fail "sieve_pipe_socket_dir is in use: copy the files by hand, and put the report service's listener there" ;;
esac

adapt() {
	sed -e "s|/etc/dovecot/bayesmilter/|$scripts/|; s|user = vmail|user = $user|" \
		-e "s|:create \"Junk\"|:create \"$junk\"|; /^ *#/!s| Junk\( {\)*\$| \"$junk\"\1|" "$from/$1"
}

# In 2.3 a setting replaces the earlier one, so lists are joined, and our
# scripts take the first numbers that are free.
join_2_3() {
	after='' box=1
	while [ -n "$(setting "sieve_after$after")" ]; do after=$((${after:-1} + 1)); done
	while [ -n "$(setting "imapsieve_mailbox${box}_name")" ]; do box=$((box + 1)); done
	sed -e "s|sieve_after =|sieve_after$after =|" \
		-e "s|sieve_plugins =|& $(setting sieve_plugins)|; s|sieve_global_extensions =|& $(setting sieve_global_extensions)|" \
		-e "s|mailbox2_|mailbox$((box + 1))_|; t" -e "s|mailbox1_|mailbox${box}_|"
}

mkdir -p "$scripts"
for file in file-spam.sieve report-ham.sieve report-spam.sieve bayesmilter-report; do
	adapt "$file" >"$scripts/$file"
done
chmod 755 "$scripts/bayesmilter-report"
case $site in
'# 2.3'*) adapt 95-bayesmilter.conf | join_2_3 >"$conf" ;;
*) adapt 95-bayesmilter-2.4.conf >"$conf" ;;
esac

site=$(doveconf -c "$etc/dovecot.conf" -n)
case $site in *bayesmilter-report*) ;; *) fail "$etc/dovecot.conf lacks the line: !include conf.d/*.conf" ;; esac
sievec -c "$etc/dovecot.conf" "$scripts"

trap - EXIT
if rmdir "$before" 2>/dev/null; then
	echo "Installed. Now restart Dovecot."
else
	echo "Installed. The files that were replaced are in $before. Now restart Dovecot."
fi
