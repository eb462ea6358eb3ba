package transcript

import "testing"

func TestCommandLineQuotesEachWordAndKeepsTheDatabase(t *testing.T) {
	command := NewCommand("compare", "--experiment", "cost $5 cap")
	want := "Try: ctxstat compare --experiment 'cost $5 cap' --db 'my runs.db'"
	if got := command.After("Try", "my runs.db"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := (Command{}).After("Nothing to do.", "a.db"); got != "Nothing to do." {
		t.Errorf("the zero command gave %q", got)
	}
}
