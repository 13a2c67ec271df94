"""What `pickplay doctor` looks at. Nothing here commands the arm."""
