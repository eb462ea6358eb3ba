package store

import (
	"context"
	"encoding/binary"

	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/transcript"
)

// A run that resumes or forks another holds copies of that run's requests. To count
// each request once, a report has to see the keys of all runs. The column
// ledgers.claims lets it do so without decoding their ledgers.
//
// A claim there is the request's key, in 8 little-endian bytes, and then a varint.
// The varint's lowest bit says whether the request is inherited, and its other bits
// are the output tokens.

const (
	keyBytes          = 8
	typicalClaimBytes = keyBytes + 2
	inheritedBit      = 1
)

// Owners finds out which run pays for each request that several runs hold.
func (db *DB) Owners(ctx context.Context) (owners charge.Owners, err error) {
	err = db.read(ctx, func(tx *txn) (err error) {
		owners, err = charge.FindOwners(func(visit func(string, transcript.Time, []charge.Copy)) error {
			return eachRunsClaims(tx, visit)
		})
		settleUsageExports(tx, &owners)
		return err
	})
	return owners, err
}

// settleUsageExports tells owners of the stored usage exports, and of the runs of their clients.
func settleUsageExports(tx *txn, owners *charge.Owners) {
	var exports, runs []charge.Use
	var use charge.Use
	var session string
	var start, end transcript.Time
	rows := tx.query(`
		SELECT id, session, coalesce(user, ''), client, started, ended FROM runs LEFT JOIN owners ON run = id
		WHERE client IN (SELECT client FROM runs WHERE session LIKE ? || '%')
		ORDER BY id`, ledger.UsageExportMark)
	for rows.next(&use.Run, &session, &use.User, &use.Client, &start, &end) {
		if ledger.IsUsageExport(session) {
			exports = append(exports, use)
			continue
		}
		run := use
		run.Times = []transcript.Time{start, end}
		runs = append(runs, run)
	}
	var d decoder
	var ledgers []*ledger.Ledger
	for i := range exports {
		l := d.readLedger(tx, exports[i].Run)
		if tx.err != nil {
			return
		}
		ledgers = append(ledgers, l)
		for _, w := range l.Windows {
			for j := range w.Requests {
				exports[i].Times = append(exports[i].Times, w.Requests[j].Time)
			}
		}
	}
	owners.CountRowsOnce(ledgers)
	owners.PreferExports(exports, runs)
}

// eachRunsClaims calls visit for every stored run. The claims are valid only during the call.
func eachRunsClaims(tx *txn, visit func(id string, end transcript.Time, claims []charge.Copy)) error {
	var (
		id     string
		end    transcript.Time
		packed []byte
		claims []charge.Copy
	)
	rows := tx.query("SELECT run, ended, claims FROM ledgers JOIN runs ON id = run")
	for rows.next(&id, &end, &packed) {
		claims = decodeClaims(claims[:0], packed)
		visit(id, end, claims)
	}
	return tx.err
}

func encodeClaims(claims []charge.Copy) []byte {
	packed := make([]byte, 0, typicalClaimBytes*len(claims))
	for _, c := range claims {
		value := uint64(c.Output) << 1
		if c.Inherited {
			value |= inheritedBit
		}
		packed = binary.LittleEndian.AppendUint64(packed, c.Key)
		packed = binary.AppendUvarint(packed, value)
	}
	return packed
}

// decodeClaims appends the packed claims to a list.
func decodeClaims(claims []charge.Copy, packed []byte) []charge.Copy {
	for len(packed) > keyBytes {
		value, valueBytes := binary.Uvarint(packed[keyBytes:])
		claims = append(claims, charge.Copy{
			Key:       binary.LittleEndian.Uint64(packed),
			Output:    int64(value >> 1),
			Inherited: value&inheritedBit != 0,
		})
		// A damaged varint has a length of zero or less, and the loop must still advance.
		packed = packed[keyBytes+max(valueBytes, 1):]
	}
	return claims
}
