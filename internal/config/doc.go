// Package config gathers the server's configuration. Flags override FEDPROXY_*
// variables, which override the TOML file; a checked Config comes out.
//
// Source URLs hold passwords, so no error quotes one, nor a line of the file.
package config
