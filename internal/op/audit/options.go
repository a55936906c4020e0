// Package audit writes the records that show rows on a side channel, under the privacy controls.
//
// A step embeds Options in its arguments, or only Privacy if it always writes records. What one step
// redacts or hashes is protected in the records of all steps and codecs, and in the run's errors.
package audit

import "github.com/headrace/headrace/internal/op"

// Options are the arguments of a step that writes audit records on request.
type Options struct {
	Request
	Privacy
}

// Request asks for audit records.
type Request struct {
	Audit      bool  `arg:"audit" help:"Write a record to the stats channel for each affected row."`
	AuditLimit int64 `arg:"audit_limit" default:"1000" min:"1" help:"The most audit records."`
}

// Privacy controls what records show of a row.
type Privacy struct {
	AuditIncludeRow   bool       `arg:"audit_include_row" default:"true" help:"Whether records hold the row."`
	AuditColumns      op.Columns `arg:"audit_columns" help:"The only columns that records show."`
	AuditRedact       op.Columns `arg:"audit_redact" help:"Columns that every record and error of the run shows as [REDACTED]."`
	AuditHash         op.Columns `arg:"audit_hash_columns" help:"Columns that every record of the run shows as a hash, which is not cryptographic."`
	AuditMaxBytes     int        `arg:"audit_max_bytes" min:"0" help:"Leave out a row that is longer than this as JSON."`
	AuditMaxCellBytes int        `arg:"audit_max_cell_bytes" min:"0" help:"Cut text cells to this length."`
}

// HideRows states audit_include_row=false.
func (p *Privacy) HideRows() { p.AuditIncludeRow = false }

// Protect implements op.Protector.
func (p *Privacy) Protect(s *op.Secrets) {
	for _, name := range p.AuditRedact {
		s.Add(name, op.Redacted)
	}
	for _, name := range p.AuditHash {
		s.Add(name, op.Hashed)
	}
}
