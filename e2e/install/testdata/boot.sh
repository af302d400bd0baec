#!/bin/sh
# boot.sh DIR HIDDEN... runs as process 1 of new namespaces. It boots systemd on
# a throwaway copy of this machine's root, without its services and without the
# HIDDEN folders. DIR/files shows as /mnt.
set -eu
[ $$ = 1 ] || { echo "this must be process 1 of new namespaces" >&2; exit 1; }
dir=$1
shift
mkdir "$dir/layers" "$dir/root"
mount -t tmpfs tmpfs "$dir/layers"
mkdir -m 755 "$dir/layers/upper" "$dir/layers/work"
mount -t overlay -o "lowerdir=/,upperdir=$dir/layers/upper,workdir=$dir/layers/work" overlay "$dir/root"
cd "$dir/root"

for hidden; do [ ! -d "./$hidden" ] || mount -t tmpfs tmpfs "./$hidden"; done
for empty in dev run; do mount -t tmpfs -o mode=755 tmpfs $empty; done
mount -t tmpfs tmpfs tmp
mount --bind "$dir/files" mnt
for device in null zero full random urandom tty; do
	touch dev/$device
	mount --bind /dev/$device dev/$device
done
mkdir dev/pts dev/shm
mount -t devpts -o newinstance,ptmxmode=666 devpts dev/pts
ln -s pts/ptmx dev/ptmx
# The kernel is shared, so its settings are out of reach.
mount -t proc proc proc
mount --bind -o ro proc/sys proc/sys
mount -t sysfs -o ro sysfs sys
mount -t cgroup2 cgroup2 sys/fs/cgroup

pivot_root . media
umount -l /media
rm -rf /etc/fstab /usr/sbin/policy-rc.d /etc/systemd/system/* /lib/systemd/system/*.wants /lib/systemd/system/*.requires \
	/etc/bayesmilter /var/lib/bayesmilter /var/lib/man-db/auto-update
mkdir /etc/systemd/system/sysinit.target.wants
ln -s /lib/systemd/system/systemd-journald.service /etc/systemd/system/sysinit.target.wants
hostname mx.example.test
exec env -i container=test setpriv --bounding-set -sys_module,-sys_time,-sys_boot,-sys_rawio /lib/systemd/systemd --unit=multi-user.target
