"""Messaging services. A channel verifies, parses and sends; the rest is written once, around `hub.Channels`."""
