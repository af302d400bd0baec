package doctor

import (
	"errors"
	"io/fs"
	"net"
)

// reportChecks take the place of those of Postfix on a node without a milter.
func (e *exam) reportChecks() []check {
	return []check{
		{"reports", "Users' reports are taken on " + e.Config.Learning.ReportSocket + ".", e.reportSocket},
		{"cluster", "Reports reach the other hosts through " + e.Config.Cluster.String() + ".", e.cluster},
	}
}

func (e *exam) reportSocket() []Finding {
	path := e.Config.Learning.ReportSocket
	if path == "" {
		return []Finding{{
			Level: Problem,
			Text:  "This node is only for users' reports, but has no socket for them.",
			Note:  "Set learning.report_socket and report_group, and restart the daemon.",
		}}
	}
	conn, err := net.Dial("unix", path)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return []Finding{{Level: Advice, Text: "This user may not open " + path + ".", Note: "Run the doctor as root."}}
	case err != nil:
		return []Finding{e.notListening(path)}
	}
	_ = conn.Close()
	return nil
}

func (e *exam) cluster() []Finding {
	f, c := Finding{Level: Problem}, e.Status.Cluster
	switch {
	case e.Config.Cluster.URL == "":
		f.Text, f.Note = "This node filters no mail and is in no cluster, so reports reach no MX.", "Give it the [cluster] table of the MXs, and restart the daemon."
	case c == nil:
		f.Text = "No running daemon has joined the cluster, so reports reach no MX."
		f = e.thenStart(f)
	case c.Problem != "":
		f.Text = "Reports wait on this host, since the cluster does not work: " + c.Problem + "."
	case len(c.Nodes) < 2:
		f.Text, f.Note = "No other host uses "+c.Server+", so reports reach no MX.", "Compare cluster.url, and its database number, with that of the MXs."
	default:
		var found []Finding
		for _, node := range c.Nodes {
			text := "Reports do not reach " + node.Name + ": " + node.Condition() + "."
			if node.Silent > 0 { // it catches up, or is gone for good
				found = append(found, Finding{Level: Advice, Text: text})
			} else if node.Differs != "" {
				found = append(found, Finding{Level: Problem, Text: text})
			}
		}
		return found
	}
	return []Finding{f}
}
