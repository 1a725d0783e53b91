package main

import (
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/alecthomas/kong"
	"github.com/spf13/cobra"
)

// completionCmds describe the commands to cobra, which writes the shell scripts. A script asks
// __complete at each Tab, so it stays right when the program is upgraded.
type completionCmds struct {
	Completion completionCmd `cmd:"" help:"Print the script that completes these commands."`
	Complete   completeCmd   `cmd:"" name:"__complete" hidden:"" passthrough:""`
}

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish,powershell" help:"bash, zsh, fish or powershell."`
}

func (c *completionCmd) Run(k *kong.Context) error {
	root := toCobra(k.Model.Node)
	switch c.Shell {
	case "bash":
		return root.GenBashCompletionV2(os.Stdout, true)
	case "zsh":
		return root.GenZshCompletion(os.Stdout)
	case "fish":
		return root.GenFishCompletion(os.Stdout, true)
	}
	return root.GenPowerShellCompletionWithDesc(os.Stdout)
}

type completeCmd struct {
	Words []string `arg:""`
}

func (c *completeCmd) Run(k *kong.Context) error {
	root := toCobra(k.Model.Node)
	root.SetHelpCommand(&cobra.Command{Hidden: true}) // tactus has only --help
	root.SetArgs(append([]string{cobra.ShellCompRequestCmd}, c.Words...))
	return root.Execute()
}

// toCobra describes a command and those below it to cobra.
func toCobra(node *kong.Node) *cobra.Command {
	command := &cobra.Command{
		Use:               node.Name,
		Short:             node.Help,
		Run:               func(*cobra.Command, []string) {}, // cobra offers only what it could run
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	if len(node.Positional) > 0 {
		command.ValidArgsFunction = suggest(node.Positional[0], node.Positional[0].Name+" "+node.Positional[0].Help)
	}
	flags := command.PersistentFlags()
	for _, flag := range node.Flags {
		short := ""
		if flag.Short != 0 {
			short = string(flag.Short)
		}
		switch {
		case flag.Hidden:
			continue
		case flag.IsBool():
			flags.BoolP(flag.Name, short, false, flag.Help)
		case flag.IsCumulative():
			flags.StringArrayP(flag.Name, short, nil, flag.Help)
		default:
			flags.StringP(flag.Name, short, "", flag.Help)
		}
		_ = command.RegisterFlagCompletionFunc(flag.Name, suggest(flag.Value, flag.PlaceHolder)) // the flag exists, and is new
	}
	for _, child := range node.Children {
		if !child.Hidden {
			command.AddCommand(toCobra(child))
		}
	}
	return command
}

// suggest offers a value's choices, or paths if its usage speaks of a file or a DIR.
func suggest(value *kong.Value, usage string) cobra.CompletionFunc {
	words := strings.FieldsFunc(strings.ToLower(usage), func(r rune) bool { return !unicode.IsLetter(r) })
	switch {
	case value.Enum != "":
		return cobra.FixedCompletions(value.EnumSlice(), cobra.ShellCompDirectiveNoFileComp)
	case slices.Contains(words, "file"):
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	case slices.Contains(words, "dir"):
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	}
	return cobra.NoFileCompletions
}
