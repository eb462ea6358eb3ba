package shell

import (
	"slices"
	"strings"
)

// operands returns the arguments that are neither flags nor the values of the given flags.
func operands(args []string, flagsWithValue ...string) []string {
	var names []string
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			return append(names, args[i+1:]...)
		case slices.Contains(flagsWithValue, arg):
			i++
		case arg == "-" || (arg != "" && arg[0] != '-'):
			names = append(names, arg)
		}
	}
	return names
}

// isFlag reports whether an argument gives a flag: as one letter, alone or in a
// cluster such as -rn, or in its long form, if it has one.
func isFlag(arg string, short byte, long string) bool {
	if strings.HasPrefix(arg, "--") {
		return long != "" && strings.HasPrefix(arg, long)
	}
	cluster, _, _ := strings.Cut(arg, ".") // as in sed -i.bak
	return strings.HasPrefix(cluster, "-") && strings.IndexByte(cluster, short) > 0
}

// hasFlag reports whether any argument gives a flag, in the sense of isFlag.
func hasFlag(args []string, short byte, long string) bool {
	return slices.ContainsFunc(args, func(arg string) bool { return isFlag(arg, short, long) })
}

// hasArg reports whether any argument is one of some words.
func hasArg(args []string, words ...string) bool {
	return slices.ContainsFunc(args, func(arg string) bool { return slices.Contains(words, arg) })
}

// hasArgPrefix reports whether any argument starts with one of some prefixes.
func hasArgPrefix(args []string, prefixes ...string) bool {
	for _, arg := range args {
		for _, prefix := range prefixes {
			if strings.HasPrefix(arg, prefix) {
				return true
			}
		}
	}
	return false
}
