"""`pickplay bench speed`. Each case runs in a process of its own, and imports only its part."""
