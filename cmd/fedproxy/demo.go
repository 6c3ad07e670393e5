package main

import (
	"log/slog"

	"github.com/spf13/cobra"

	"fedproxy/demo"
	"fedproxy/internal/config"
)

func demoCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "demo", Short: "Serve sample sources, with no database and no configuration", Args: cobra.ExactArgs(0)}
	listen := cmd.Flags().String("listen", config.Default().Listen, "the loopback `address` to listen on")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelWarn}))
		return demo.Run(cmd.Context(), *listen, cmd.OutOrStdout(), log)
	}
	return cmd
}
