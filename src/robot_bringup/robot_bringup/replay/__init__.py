"""What a replay reads and how it is judged."""
