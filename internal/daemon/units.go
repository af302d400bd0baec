package daemon

import (
	"cmp"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"bayesmilter/internal/config"
	"bayesmilter/milter"
)

// reportSocketUnit exists only where the config has a report socket.
const reportSocketUnit = "bayesmilter-learn.socket"

// WriteUnits does a systemd generator's work: it writes into dir what makes
// the shipped units agree with a config. So the config stays the one place that
// names the sockets, and yet systemd opens them: as root, in places and for
// groups that the sandboxed daemon could not, and across restarts.
func WriteUnits(dir string, cfg *config.Config) error {
	listen, err := milterSocket(cfg)
	if err != nil {
		return err
	}
	state := "[Service]\nReadWritePaths=" + literal(strconv.Quote("-"+cfg.StateDir)) + "\n"
	files := map[string]string{
		"bayesmilter.socket.d/config.conf":          listen,
		"bayesmilter.service.d/config.conf":         state,
		"bayesmilter-report.service.d/config.conf":  state,
		"bayesmilter-retrain.service.d/config.conf": state,
	}
	if path := cfg.Postfix.HelperSocket; cfg.ReportsOnly() {
		files["bayesmilter-helper.socket.d/config.conf"] = neverStart + "PartOf=bayesmilter.socket\n"
	} else if path != "" {
		files["bayesmilter-helper.socket.d/config.conf"] = "[Unit]\nPartOf=bayesmilter.socket\n\n[Socket]\nListenStream=\nListenStream=" + literal(path) + "\n"
	}
	if path := cfg.Learning.ReportSocket; path != "" {
		files[reportSocketUnit] = "[Unit]\nDescription=bayesmilter socket for users' reports\nPartOf=bayesmilter.socket\n\n" +
			"[Socket]\nService=bayesmilter.service\n" + unixSocket(path, 0o660, cfg.Learning.ReportGroup)
		files["bayesmilter.service.d/reports.conf"] = "[Unit]\nWants=" + reportSocketUnit + "\nAfter=" + reportSocketUnit + "\n"
	}
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte("# Made by bayesmilter-generator from bayesmilter.toml.\n"+text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// neverStart has systemd skip a unit. A drop-in cannot take back a Requires=,
// but a unit that is skipped satisfies one.
const neverStart = "[Unit]\nConditionPathExists=!/\n"

// milterSocket returns the drop-in for bayesmilter.socket.
func milterSocket(cfg *config.Config) (string, error) {
	if cfg.ReportsOnly() {
		return neverStart, nil
	}
	const reset = "[Socket]\nListenStream=\n"
	network, target, err := milter.SplitAddress(cfg.Listen)
	if err != nil {
		return "", err
	}
	if network != "tcp" {
		return reset + unixSocket(target, cfg.SocketMode, cfg.SocketGroup), nil
	}
	address, err := net.ResolveTCPAddr(network, target)
	if err != nil {
		return "", err
	}
	return reset + "ListenStream=" + strings.TrimPrefix(address.String(), ":") + "\n", nil
}

func unixSocket(path string, mode fs.FileMode, group string) string {
	return fmt.Sprintf("ListenStream=%s\nSocketUser=bayesmilter\nSocketGroup=%s\nSocketMode=%04o\nRemoveOnStop=yes\n",
		literal(path), literal(cmp.Or(group, "bayesmilter")), uint32(mode))
}

// literal keeps systemd from reading a % as a specifier.
func literal(s string) string { return strings.ReplaceAll(s, "%", "%%") }
