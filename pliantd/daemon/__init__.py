"""The running service: the cycle (sync, observe, decide, apply), its timer, and systemd."""
