package launch

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"
)

// A claudeAccount is where the calls go, and who pays for them.
type claudeAccount struct {
	endpoint, payer string
	// withholdsKey says that there is an API key which the user's own client would not use.
	// A headless one would, ahead of any subscription and without a word.
	withholdsKey bool
}

// clouds are the providers that a variable turns on, by the word in its name.
var clouds = []struct{ word, name string }{
	{"BEDROCK", "Amazon Bedrock"},
	{"VERTEX", "Google Vertex AI"},
	{"FOUNDRY", "Microsoft Foundry"},
}

// findAccount follows the order in which the client picks a way to pay. state is its .claude.json.
func (c *claude) findAccount(state settings) (claudeAccount, error) {
	for _, cloud := range clouds {
		if slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(c.getenv("CLAUDE_CODE_USE_"+cloud.word))) {
			endpoint := cmp.Or(withoutSecrets(c.getenv("ANTHROPIC_"+cloud.word+"_BASE_URL")), cloud.name)
			return claudeAccount{endpoint: endpoint, payer: "your " + cloud.name + " account"}, nil
		}
	}
	a := claudeAccount{endpoint: cmp.Or(withoutSecrets(c.getenv("ANTHROPIC_BASE_URL")), "https://api.anthropic.com")}
	a.payer = c.payerWithoutKey(state)
	key := strings.TrimSpace(c.getenv("ANTHROPIC_API_KEY"))
	if key == "" {
		a.payer = cmp.Or(a.payer, "your Claude Code login")
		return a, nil
	}

	// The client asks once about each key, and remembers the answer by the key's end.
	end := key[max(len(key)-20, 0):]
	answers := state.table("customApiKeyResponses")
	approved := slices.Contains(answers.texts("approved"), end)
	rejected := slices.Contains(answers.texts("rejected"), end) && !approved
	inSettings := c.merged.table("env").text("ANTHROPIC_API_KEY") != ""
	switch {
	case rejected && a.payer == "":
		return a, errors.New("you told Claude Code not to use the key in ANTHROPIC_API_KEY, and it has no login; " +
			"log in, or approve the key in its /config")
	case rejected || !approved && !inSettings && a.payer != "":
		a.withholdsKey = true
		a.payer += " (not the key in ANTHROPIC_API_KEY, which you have not approved in Claude Code)"
	case c.getenv("ANTHROPIC_AUTH_TOKEN") == "":
		a.payer = "the API key in ANTHROPIC_API_KEY"
	}
	return a, nil
}

// payerWithoutKey returns who pays if ANTHROPIC_API_KEY does not, or "" if nobody is known to.
func (c *claude) payerWithoutKey(state settings) string {
	login, _ := readSettings(filepath.Join(c.config, ".credentials.json")) // only to see whether there is one
	switch {
	case c.getenv("ANTHROPIC_AUTH_TOKEN") != "":
		return "the account of the token in ANTHROPIC_AUTH_TOKEN"
	case c.merged.text("apiKeyHelper") != "":
		return "the API key from your apiKeyHelper"
	case c.getenv("CLAUDE_CODE_OAUTH_TOKEN") != "" || login["claudeAiOauth"] != nil:
		return "your Claude subscription"
	case state["primaryApiKey"] != nil:
		return "the API account that you logged in with"
	case state["oauthAccount"] != nil: // macOS keeps the login itself in its keychain
		return "the Claude subscription or account that you logged in with"
	}
	return ""
}
