"""MimicPlay: collecting play and demonstrations, the planner and policy, and prompting."""
