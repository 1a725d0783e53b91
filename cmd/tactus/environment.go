package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"
)

// secretVariables may each be given instead as a file, named by the variable
// with _FILE added, as Docker and systemd hand out secrets.
var secretVariables = []string{
	"TACTUS_ENCRYPTION_KEY", "TACTUS_NEW_ENCRYPTION_KEY", "TACTUS_BACKUP_KEY", "TACTUS_DATABASE", "TACTUS_API_KEY",
	"TACTUS_WEBHOOK_SECRET", "TACTUS_CONSOLE_ADMIN_PASSWORD", "TACTUS_CONSOLE_VIEWER_PASSWORD",
}

// prepareEnvironment reads the secrets' files into their variables. It also unsets
// empty TACTUS_ variables, such as a template leaves, so that their defaults apply.
func prepareEnvironment() error {
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); value == "" && strings.HasPrefix(name, "TACTUS_") {
			_ = os.Unsetenv(name) // fails only for a name that cannot have been set
		}
	}
	for _, name := range secretVariables {
		if err := readSecret(name, os.Getenv(name+"_FILE")); err != nil {
			return fmt.Errorf("%s_FILE: %w", name, err)
		}
	}
	return nil
}

func readSecret(name, path string) error {
	if path == "" {
		return nil
	}
	if os.Getenv(name) != "" {
		return fmt.Errorf("%s is set too; keep one", name)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	secret := strings.TrimSpace(string(content))
	if secret == "" {
		return fmt.Errorf("%s is empty", path)
	}
	return os.Setenv(name, secret)
}

// actor names the user for the audit log, as far as the environment tells.
func actor() string {
	return strings.TrimSpace("command line " + cmp.Or(os.Getenv("SUDO_USER"), os.Getenv("USER"), os.Getenv("USERNAME")))
}
