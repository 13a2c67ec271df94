"""Planning motions, and carrying them out safely."""
