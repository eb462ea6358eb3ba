package experiment

import "strings"

// delegatedRoles returns the roles that the runs of the arm under test delegated to.
func delegatedRoles(pairs []Pair) []string {
	var roles nameList
	for _, p := range pairs {
		for _, run := range p.Candidate.profiles() {
			for _, w := range run.Delegations() {
				roles.add(w.Role)
			}
		}
	}
	return roles.names
}

// A RoleVerdict is what an experiment says of a role.
type RoleVerdict struct {
	Experiment string  `doc:"experiment"`
	Outcome    Outcome `doc:"outcome"`
	SoFar      Outcome `doc:"so_far,null"`
}

// RoleVerdicts holds the latest verdict on each role, by its name in lower case.
type RoleVerdicts map[string]RoleVerdict

// Add applies the role rule to an experiment that is later than those added so
// far. A sheet names no roles, so an arm or experiment named after one counts too.
func (all RoleVerdicts) Add(name string, trials []Trial) {
	result, err := Evaluate(name, trials, Terms{Margin: TermsOf(trials).Margin})
	if err != nil {
		return // it has no single-agent arm, so it is no test of a role
	}
	for _, v := range result.Verdicts {
		for _, role := range append([]string{v.Arm, name}, v.Roles...) {
			all[strings.ToLower(role)] = RoleVerdict{Experiment: name, Outcome: v.Outcome, SoFar: v.SoFar}
		}
	}
}
