package spend

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/transcript"
)

// The sources that are no items of a window.
const (
	SourceOutput  = "output and fees"
	SourceUnknown = "unknown" // usage that cannot be divided
)

// A Source is the spend on one source of tokens: what entered, and what it cost to carry.
type Source struct {
	Name   string
	Tokens int64
	cost   measure.Sum
}

// Cost returns the source's cost.
func (s Source) Cost() measure.Amount { return s.cost.Amount() }

// addSource adds to the source of that name in a list.
func addSource(list []Source, s Source) []Source {
	for i := range list {
		if list[i].Name == s.Name {
			list[i].Tokens += s.Tokens
			list[i].cost.Merge(s.cost)
			return list
		}
	}
	return append(list, s)
}

func newSource(name string, tokens int64, cost measure.Amount) Source {
	s := Source{Name: name, Tokens: tokens}
	s.cost.Add(cost)
	return s
}

// An ItemKind says what an Item is.
type ItemKind string

// The kinds. That of the rest of a source, which has no name, is empty.
const (
	FileItem         ItemKind = "file"
	CommandItem      ItemKind = "command"
	ServerItem       ItemKind = "MCP server"
	InstructionsItem ItemKind = "instruction file"
	SkillItem        ItemKind = "skill listing"
	RoleItem         ItemKind = "role listing"
)

var itemOfEntry = map[transcript.EntryKind]ItemKind{
	transcript.ServerEntry: ServerItem,
	transcript.SkillEntry:  SkillItem,
	transcript.RoleEntry:   RoleItem,
	transcript.FileEntry:   InstructionsItem,
}

// An ItemKey names a thing in the windows of a role. A file's name is its path within its project, if it lies there.
type ItemKey struct {
	Role, Source  string
	Kind          ItemKind
	Name, Project string
}

// An Item is what one thing cost to carry.
type Item struct {
	ItemKey
	Tokens  float64
	Dollars float64
}

// A chargeGroup is the requests of a window that went to one bucket.
type chargeGroup struct {
	bucket   int
	requests []int
}

// noteCharge notes a request in the period, whose prompt addSources will divide.
func (b *partBuilder) noteCharge(c Charge, bucket int) {
	if !c.Bill.Cost.Known() || c.Bill.Stated {
		return
	}
	b.buckets[bucket].sources = addSource(b.buckets[bucket].sources, newSource(SourceOutput, c.Output, c.Bill.OutputCost()))
	if c.index < 0 {
		return
	}
	groups := b.charged[c.Window]
	i := slices.IndexFunc(groups, func(g chargeGroup) bool { return g.bucket == bucket })
	if i < 0 {
		i = len(groups)
		groups = append(groups, chargeGroup{bucket: bucket})
		b.charged[c.Window] = groups
	}
	groups[i].requests = append(groups[i].requests, c.index)
}

// addSources divides each bucket of the period among its sources, and the run among its items.
func (b *partBuilder) addSources() {
	index := map[ItemKey]int{} // into items
	for _, w := range b.profile.Windows {
		for _, group := range b.charged[w] {
			bucket := &b.buckets[group.bucket]
			w.Spread(group.requests, func(item *profile.Item, dollars float64) {
				var tokens int64 // they count where they entered
				if _, entered := slices.BinarySearch(group.requests, item.Request); entered {
					tokens = item.Tokens
				}
				if tokens == 0 && dollars == 0 {
					return
				}
				source := item.Source()
				carry := measure.Amount{Value: dollars, Basis: measure.Estimated}
				bucket.sources = addSource(bucket.sources, newSource(source, tokens, carry))
				b.eachThingIn(item, func(kind ItemKind, name string, share float64) {
					key := ItemKey{Role: w.Role, Source: source, Kind: kind, Name: name}
					i, known := index[key]
					if !known {
						i = len(b.items)
						index[key] = i
						b.items = append(b.items, Item{ItemKey: key})
					}
					b.items[i].Tokens += share * float64(tokens)
					b.items[i].Dollars += share * dollars
				})
			})
		}
	}
	for i := range b.buckets {
		if b.buckets[i].stretch == inPeriod {
			b.closeBucket(&b.buckets[i])
		}
	}
}

// closeBucket gives the source unknown what no other has, so that the sources add up.
func (b *partBuilder) closeBucket(bucket *bucket) {
	const noise = 1e-9 // dollars
	total := bucket.spend.Cost()
	rest := measure.Amount{Value: total.Value, Basis: total.Basis}
	for _, s := range bucket.sources {
		rest.Value -= s.Cost().Value
		if s.Name == SourceOutput {
			b.items = append(b.items, Item{ItemKey: ItemKey{Role: bucket.role, Source: s.Name}, Dollars: s.Cost().Value})
		}
	}
	if rest.Value > noise || !rest.Known() {
		bucket.sources = append(bucket.sources, newSource(SourceUnknown, 0, rest))
		b.items = append(b.items, Item{ItemKey: ItemKey{Role: bucket.role, Source: SourceUnknown}, Dollars: rest.Value})
	}
}

// eachThingIn visits the files, command, server or entries of an item, each with its share.
func (b *partBuilder) eachThingIn(item *profile.Item, visit func(kind ItemKind, name string, share float64)) {
	inProject := func(path string) string {
		if project := b.profile.Project; project != "" && len(path) > len(project) && path[len(project)] == '/' {
			if rest, inside := strings.CutPrefix(path, project); inside {
				return transcript.InRepository(rest)[1:]
			}
		}
		return path
	}
	server, isServers := strings.CutPrefix(item.Tool, "mcp:")
	isResult := item.Kind == transcript.Result && len(item.Agents) == 0
	switch {
	case item.Entries != nil:
		total := 0
		for _, e := range item.Entries {
			total += e.Weight
		}
		for _, e := range item.Entries {
			visit(itemOfEntry[e.Kind], inProject(e.Name), float64(e.Weight)/float64(max(total, 1)))
		}
	case item.Files != nil:
		for _, file := range item.Files {
			visit(FileItem, inProject(file), 1/float64(len(item.Files)))
		}
	case isResult && isServers:
		visit(ServerItem, server, 1)
	case isResult && item.Label != "" && !strings.Contains(item.Label, "/") && !slices.Contains(b.profile.Skills, item.Label):
		visit(CommandItem, item.Label, 1) // the label of an edit is a path
	default:
		visit("", "", 1)
	}
}

// BySource returns the spend on each source, dearest first. It adds up to Total.
func (r *Review) BySource() []Source {
	return slices.SortedFunc(slices.Values(r.sources), func(a, b Source) int {
		return cmp.Or(cmp.Compare(b.Cost().Value, a.Cost().Value), cmp.Compare(a.Name, b.Name))
	})
}

// addItems adds a run's items. A file of one project is another than its namesake elsewhere.
func (r *Review) addItems(items []Item, project string) {
	for _, item := range items {
		isFile := item.Kind == FileItem || item.Kind == InstructionsItem
		if r.Redacts() && (isFile || item.Kind == CommandItem) {
			item.Kind = ""
			item.Name = ""
		} else if isFile && !isFolder(item.Name) {
			item.Project = project
		}
		sum := r.items[item.ItemKey]
		if sum == nil {
			sum = &Item{ItemKey: item.ItemKey}
			r.items[item.ItemKey] = sum
			r.itemOrder = append(r.itemOrder, sum)
		}
		sum.Tokens += item.Tokens
		sum.Dollars += item.Dollars
	}
}

// Items returns what was carried, by role, source and name, in the order met. They add up to Total.
func (r *Review) Items() []*Item { return r.itemOrder }

// DearestOf returns the things of one kind in all roles and sources, dearest first.
func (r *Review) DearestOf(kind ItemKind) []*Item {
	type thing struct{ name, project string }
	ofKind := slices.DeleteFunc(slices.Clone(r.itemOrder), func(item *Item) bool { return item.Kind != kind })
	sumOf := make(map[thing]*Item, len(ofKind))
	var sums []*Item
	for _, item := range ofKind {
		key := thing{name: item.Name, project: item.Project}
		sum := sumOf[key]
		if sum == nil {
			sum = &Item{ItemKey: ItemKey{Kind: kind, Name: item.Name, Project: item.Project}}
			sumOf[key] = sum
			sums = append(sums, sum)
		}
		sum.Tokens += item.Tokens
		sum.Dollars += item.Dollars
	}
	slices.SortFunc(sums, func(a, b *Item) int {
		if a.Dollars != b.Dollars { // most are told apart without a look at their names
			return cmp.Compare(b.Dollars, a.Dollars)
		}
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Project, b.Project))
	})
	return sums
}
