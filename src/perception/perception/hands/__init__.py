"""A person's hand in 3D, from two calibrated cameras."""
