"""What the question bank and the scheduler share: users, runs, children and alerts."""
