package price

import (
	"cmp"

	"github.com/ctxstat/ctxstat/transcript"
)

// governmentSurcharge takes the place of the regional one in Bedrock's GovCloud.
const governmentSurcharge = 1.2

// Rates returns the prices of a request, or false if it is unpriced. An undated
// request is priced as of the table's date.
func (t *Table) Rates(request *transcript.Request) (Rates, bool) {
	if request == nil {
		return Rates{}, false
	}
	model := t.orBuiltin().match(request.Model)
	prices, tierUnknown, found := t.orBuiltin().termsFor(request, model.rows)
	if !found {
		return Rates{}, false
	}

	// A multiplier that is not given counts as 1, which makes the cost a lower bound.
	var speed optional
	tier := request.Speed
	if model.fast {
		tier = transcript.Fast
	}
	switch tier {
	case "":
		speed = given(1)
	case transcript.Fast:
		speed = prices.fast
	case transcript.Ultrafast:
		speed = prices.ultrafast
	case transcript.Batch, transcript.Flex:
		if !prices.batch.given {
			return Rates{}, false // this is a discount, so the full price would be a ceiling
		}
		speed = prices.batch
	}
	residency := given(1)
	if request.US {
		residency = prices.us
	} else if model.region != "" && prices.regional.given {
		residency = prices.regional
		if model.region == "us-gov" {
			residency = given(governmentSurcharge)
		}
	}
	multiplier := cmp.Or(speed.value, 1) * cmp.Or(residency.value, 1) * t.Paid()

	// A cache write without a price costs at least as much as the next cheaper kind of input.
	write := cmp.Or(prices.write, prices.input)
	write1h := cmp.Or(prices.write1h, write)

	const million, thousand = 1e6, 1e3
	perToken := func(price optional) float64 { return price.value / million * multiplier }
	return Rates{
		input:   perToken(prices.input),
		write:   perToken(write),
		write1h: perToken(write1h),
		read:    perToken(prices.read),
		output:  perToken(prices.output),
		search:  prices.search.value / thousand * t.Paid(),
		Undated: model.rows[0].layer == undatedLayer,
		Window:  int64(prices.window.value),
		AtLeast: tierUnknown || !speed.given || !residency.given || prices.lackPriceFor(request),
	}, true
}

// Paid returns the share of a list price that is left after the discount.
func (t *Table) Paid() float64 {
	if t == nil {
		return 1
	}
	return 1 - t.Discount
}

// lackPriceFor reports whether a request used something that the terms have no price for.
func (t *terms) lackPriceFor(request *transcript.Request) bool {
	return (request.Searches > 0 && !t.search.given) ||
		(request.Read > 0 && !t.read.given) ||
		(request.Write > 0 && !t.write.given) ||
		(request.Write1h > 0 && !t.write1h.given)
}

// termsFor returns the terms that apply to a request.
//
// Some logs give only a total of many requests. A large total is not one long
// prompt, so it takes the base price. tierUnknown then says that a part of it
// may have been in a higher size tier.
func (t *Table) termsFor(request *transcript.Request, rows []row) (chosen terms, tierUnknown, found bool) {
	at := cmp.Or(request.Time, t.asOf)
	size := request.Size()
	isTotal := request.Meter == transcript.Lump

	var best, bestBuiltin, skippedTier *row
	for i := range rows {
		r := &rows[i]
		if !r.covers(at, size) {
			continue
		}
		if isTotal && r.isTier() {
			if r.outranks(skippedTier) {
				skippedTier = r
			}
			continue
		}
		if r.outranks(best) {
			best = r
		}
		if r.layer == builtinLayer && r.outranks(bestBuiltin) {
			bestBuiltin = r
		}
	}
	if best == nil {
		return terms{}, false, false
	}

	chosen = best.terms
	if best.layer == userLayer && bestBuiltin != nil {
		chosen.inherit(bestBuiltin.terms)
	}
	tierUnknown = skippedTier != nil && skippedTier.outranks(best)
	return chosen, tierUnknown, true
}
