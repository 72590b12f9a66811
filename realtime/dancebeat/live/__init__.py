"""The running show, and its controls."""
