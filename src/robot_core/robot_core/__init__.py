"""What every package shares: geometry, the robot and its cell, errors and file formats."""
